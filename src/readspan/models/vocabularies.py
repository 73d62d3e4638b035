"""Make a `tokenizer.json` for an older model, which has only the files of its vocabulary."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from readspan.files import read_json


def tokenizer_settings(model_type: str, fetch: Callable[[str], Path]) -> dict[str, Any]:
    """`fetch` gives one of the model's files by its name."""
    absent = dict.fromkeys(("truncation", "padding", "normalizer"))
    return {"version": "1.0", "added_tokens": [], **absent} | (
        _byte_pairs(fetch) if model_type == "roberta" else _word_pieces(fetch)
    )


def _byte_pairs(fetch: Callable[[str], Path]) -> dict[str, Any]:
    vocabulary, lines = read_json(fetch("vocab.json")), _lines(fetch("merges.txt"))
    merges = [line.split(" ") for line in lines if line and not line.startswith("#version")]
    by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    ends = {"cls": ["<s>", vocabulary["<s>"]], "sep": ["</s>", vocabulary["</s>"]]}
    return {
        "pre_tokenizer": by_bytes,
        "decoder": by_bytes,
        "post_processor": by_bytes | {"type": "RobertaProcessing", **ends},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
    }


def _word_pieces(fetch: Callable[[str], Path]) -> dict[str, Any]:
    vocabulary = {piece: at for at, piece in enumerate(_lines(fetch("vocab.txt")))}
    # An uncased vocabulary has capitals only in its special tokens.
    is_uncased = "A" not in vocabulary
    cleaning = {"clean_text": True, "handle_chinese_chars": True, "lowercase": is_uncased}
    ends = {"cls": ["[CLS]", vocabulary["[CLS]"]], "sep": ["[SEP]", vocabulary["[SEP]"]]}
    pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    return {
        "normalizer": {"type": "BertNormalizer", "strip_accents": None, **cleaning},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": False},
        "post_processor": {"type": "BertProcessing", **ends},
        "model": {
            "type": "WordPiece",
            "vocab": vocabulary,
            "max_input_chars_per_word": 100,
            **pieces,
        },
    }


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").removesuffix("\n").split("\n")
