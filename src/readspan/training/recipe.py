"""Recipes: everything that decides a run, as data."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from readspan.errors import ReadspanError, explained
from readspan.text.versions import NEWEST_TEXT_VERSION
from readspan.text.windows import LARGEST_WINDOW, Windowing

RECIPES = Path(__file__).parent / "recipes"


_LARGE = 1e300  # An upper bound that refuses infinity.
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
_Rate = Annotated[float, msgspec.Meta(ge=0, le=0.9)]
_Weight = Annotated[float, msgspec.Meta(ge=0, le=_LARGE)]
_Positive = Annotated[float, msgspec.Meta(ge=1e-9, le=_LARGE)]
_Count = Annotated[int, msgspec.Meta(ge=0)]
_Size = Annotated[int, msgspec.Meta(ge=1)]


@dataclass(frozen=True)
class Recipe:
    """`docs/training.md` explains each setting."""

    architecture: str = "compact"
    network: dict[str, Any] = field(default_factory=dict)
    start_from: str = ""
    text_version: Annotated[int, msgspec.Meta(ge=0, le=NEWEST_TEXT_VERSION)] = 0
    window: Annotated[int, msgspec.Meta(ge=2, le=LARGEST_WINDOW)] = 320
    overlap: _Size = 64
    longest_span: _Size = 30
    span_from_labels: bool = False
    null_rule: bool = False
    exact_vectors: bool = False
    int8: bool = True
    new_adapter: bool = False
    soft_labels: str = ""
    crop_tokens: Annotated[int, msgspec.Meta(ge=16, le=384)] = 112

    seed: Annotated[int, msgspec.Meta(ge=0, le=2**31)] = 0
    held_out: Annotated[float, msgspec.Meta(ge=0.01, le=0.5)] = 0.1
    holds_out_folders: bool = False
    epochs: _Positive = 10.0
    batch_size: _Size = 48
    longest_context: _Count = 0
    longest_question: _Count = 0
    optimiser: Literal["muon", "adam", "adadelta"] = "muon"
    learning_rate: _Weight = 0.0025
    warmup: Literal["linear", "log"] = "linear"
    warmup_steps: _Count = 60
    decay_share: _Share = 0.8
    weight_decay: _Weight = 0.08
    clip_norm: _Positive = 2.0
    average_decay: Annotated[float, msgspec.Meta(ge=0, le=0.999999)] = 0.0
    dropout: _Rate = 0.05
    word_dropout: _Rate = 0.05
    character_dropout: _Rate = 0.0
    stochastic_depth: _Rate = 0.0
    no_answer_weight: _Weight = 1.5
    approximate_weight: _Weight = 0.5

    crop_until: _Share = 0.7
    crop_early: _Share = 0.9
    crop_late: _Share = 0.3
    lower_case_questions: _Share = 0.2
    lower_case_contexts: _Share = 0.04
    hidden_words: _Share = 0.04
    padded_contexts: _Share = 0.03
    unrelated_contexts: _Share = 0.03
    other_windows: _Share = 0.5
    stock_texts: _Share = 0.0
    cut_answers: _Share = 0.03
    swapped_names: _Share = 0.06
    negated: _Share = 0.0
    retold: _Share = 0.0
    sibling_contexts: _Share = 0.0
    given_titles: _Share = 0.0
    dropped_titles: _Share = 0.1
    swapped_titles: _Share = 0.1
    keyword_questions: _Share = 0.0
    natural_questions: str = ""
    pronoun_answers: bool = True
    repeats: dict[str, Annotated[float, msgspec.Meta(gt=0, le=1000)]] = field(default_factory=dict)

    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    threads: Annotated[int, msgspec.Meta(ge=0, le=1024)] = 0
    workers: Annotated[int, msgspec.Meta(ge=-1, le=64)] = -1
    compile: bool = False
    checkpoint_seconds: _Weight = 60.0
    evaluations: _Count = 5
    evaluated_questions: _Size = 2_000

    def __post_init__(self) -> None:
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
    "workers",
    "compile",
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
    if quick and (architecture := settings.get("architecture", "compact")) != "compact":
        changes = _read(RECIPES / "parts" / "quick.toml")
        if ":" in str(architecture):  # A user's own network has settings of its own.
            changes["network"] = {}
        settings = _laid_over(settings, changes)
        if name not in shipped:  # What a user wrote stands.
            settings = _laid_over(settings, _read(path, with_base=False))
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
    for each in (each for each in fields(Recipe) if get_origin(each.type) is Literal):
        if settings.get(each.name, each.default) not in (choices := get_args(each.type)):
            raise ReadspanError(f"Recipe {name}: {each.name} must be one of {', '.join(choices)}.")
    try:
        return msgspec.convert(settings, Recipe)
    except msgspec.ValidationError as error:
        raise ReadspanError(f"Recipe {name}: {explained(error)}.") from error


def _read(path: Path, *, with_base: bool = True) -> dict[str, Any]:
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
    return _laid_over(_read(base), settings) if with_base else settings


def _laid_over(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    is_other = ":" in str(changes.get("architecture")) and ":" not in str(base.get("architecture"))
    return {
        **base,
        **changes,
        "network": ({} if is_other else base["network"]) | changes["network"],
    }


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
