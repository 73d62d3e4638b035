"""Recipes, batches, the training loop, checkpoints and export."""
