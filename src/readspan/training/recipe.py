"""Recipes: everything that decides a run, as data."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from readspan.errors import ReadspanError
from readspan.text.windows import LARGEST_WINDOW, Windowing

RECIPES = Path(__file__).parent / "recipes"


def _number(default: float, least: float, most: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (least, most)})


def _choice(*choices: str) -> Any:
    return field(default=choices[0], metadata={"choices": choices})


def _share(default: float) -> Any:
    return _number(default, 0, 1)


@dataclass(frozen=True)
class Recipe:
    """`docs/training.md` explains each setting."""

    architecture: str = "compact"
    network: dict[str, Any] = field(default_factory=dict)
    start_from: str = ""
    window: int = _number(320, 2, LARGEST_WINDOW)
    overlap: int = _number(64, 1)
    longest_span: int = _number(30, 1)
    span_from_labels: bool = False
    null_rule: bool = False
    exact_vectors: bool = False
    int8: bool = True

    seed: int = _number(0, 0, 2**31)
    held_out: float = _number(0.1, 0.01, 0.5)
    epochs: float = _number(10.0, 1e-9)
    batch_size: int = _number(48, 1)
    longest_context: int = _number(0, 0)
    longest_question: int = _number(0, 0)
    optimiser: str = _choice("muon", "adam", "adadelta")
    learning_rate: float = _number(0.0025, 0)
    warmup: str = _choice("linear", "log")
    warmup_steps: int = _number(60, 0)
    decay_share: float = _share(0.8)
    weight_decay: float = _number(0.08, 0)
    clip_norm: float = _number(2.0, 1e-9)
    average_decay: float = _number(0.0, 0, 0.999999)
    dropout: float = _number(0.05, 0, 0.9)
    word_dropout: float = _number(0.05, 0, 0.9)
    character_dropout: float = _number(0.0, 0, 0.9)
    stochastic_depth: float = _number(0.0, 0, 0.9)
    no_answer_weight: float = _number(1.5, 0)
    approximate_weight: float = _number(0.5, 0)

    crop_until: float = _share(0.7)
    crop_early: float = _share(0.9)
    crop_late: float = _share(0.3)
    lower_case_questions: float = _share(0.2)
    lower_case_contexts: float = _share(0.04)
    hidden_words: float = _share(0.04)
    padded_contexts: float = _share(0.03)
    unrelated_contexts: float = _share(0.03)
    other_windows: float = _share(0.5)
    stock_texts: float = _share(0.0)
    cut_answers: float = _share(0.03)
    swapped_names: float = _share(0.06)
    negated: float = _share(0.0)
    retold: float = _share(0.0)

    device: str = "auto"
    precision: str = _choice("auto", "float32", "bfloat16", "float16")
    threads: int = _number(0, 0, 1024)
    checkpoint_seconds: float = _number(60.0, 0)
    evaluations: int = _number(5, 0)
    evaluated_questions: int = _number(2_000, 1)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            kind: Any = dict if setting.name == "network" else type(setting.default)
            if type(value) is not kind and not (kind is float and type(value) is int):
                raise ValueError(f"{setting.name} must be of type {kind.__name__}, not {value!r}")
            if "range" in setting.metadata:
                least, most = setting.metadata["range"]
                if not (least <= value <= most and math.isfinite(value)):
                    bounds = f"from {least} to {most}" if most < math.inf else f"{least} or more"
                    raise ValueError(f"{setting.name} must be {bounds}, not {value}")
            if value not in (choices := setting.metadata.get("choices", [value])):
                raise ValueError(f"{setting.name} must be one of {', '.join(choices)}")
        _ = self.windowing

    @property
    def windowing(self) -> Windowing:
        return Windowing(self.window, self.overlap, self.longest_span)


# These say where and how visibly a run goes, not what it learns, so a resumed run may change them.
# The model that it starts from is known by its checksum, not by its path.
MACHINE_SETTINGS = (
    "device",
    "precision",
    "threads",
    "checkpoint_seconds",
    "evaluations",
    "evaluated_questions",
    "start_from",
)


def load_recipe(name: str, overrides: Sequence[str] = (), *, quick: bool = False) -> Recipe:
    """Read a shipped recipe or a TOML file, and apply `KEY=VALUE` overrides to it.

    `quick` changes only the report's networks: the compact one's recipes are quick already.
    """
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise ReadspanError(f"There is no recipe {name}. Give {', '.join(shipped)} or a TOML file.")
    settings = _read(path)
    if quick and settings.get("architecture", "compact") != "compact":
        settings = _laid_over(settings, _read(RECIPES / "parts" / "quick.toml"))
    for override in overrides:
        key, equals, text = (part.strip() for part in override.partition("="))
        if not equals:
            raise ReadspanError(f"--set takes KEY=VALUE, not {override!r}.")
        table, _, inner = key.partition(".")
        if table == "network" and isinstance(settings[table], dict) and inner:
            settings[table][inner] = _value(text)
        else:
            settings[key] = _value(text)
    known = [setting.name for setting in fields(Recipe)]
    for key in settings:
        if key not in known:
            raise ReadspanError(
                f"A recipe has no setting {key!r}. It has {', '.join(known)}; "
                "the network's own are written like network.width."
            )
    try:
        return Recipe(**settings)
    except ValueError as error:
        raise ReadspanError(f"Recipe {name}: {error}.") from error


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ReadspanError(f"{path} is not valid TOML in UTF-8: {error}.") from error
    if not isinstance(settings.setdefault("network", {}), dict):
        raise ReadspanError(f"{path}: network must be a table, written [network].")
    if "based_on" not in settings:
        return settings
    base = RECIPES / f"{settings.pop('based_on')}.toml"
    if base not in RECIPES.rglob("*.toml"):
        raise ReadspanError(f"{path}: based_on must name a shipped recipe, not {base.stem!r}.")
    return _laid_over(_read(base), settings)


def _laid_over(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return {**base, **changes, "network": {**base["network"], **changes["network"]}}


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
