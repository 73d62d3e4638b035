"""The official SQuAD metrics, over plain predictions."""
