"""What the report says: its table, its ensemble and its findings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reported:
    """EM and F1."""

    dev: tuple[float, float] | None = None
    test: tuple[float, float] | None = None


SYSTEMS = {
    "bidaf": Reported((57.05, 60.62), (56.298, 59.920)),
    "bidaf-char": Reported((61.39, 64.84)),
    "qanet": Reported((62.914, 66.467)),
    "qanet-conv": Reported((62.527, 66.227)),
    "qanet-2h": Reported((64.24, 67.67)),
    "qanet-3h": Reported((63.74, 67.04)),
}
ENSEMBLE = Reported((66.258, 69.432), (63.956, 67.442))
MEMBERS = ("bidaf-char", "qanet", "qanet-2h", "qanet-3h")
WEIGHTS = (0.16, 0.2, 0.384, 0.256)  # Of those members.

# Each says that the first system scores more than the second.
FINDINGS = (
    ("Characters help", "bidaf-char", "bidaf"),
    ("2 heads beat 1 (with 6 blocks against 7)", "qanet-2h", "qanet"),
    ("2 heads beat 3 (with 6 blocks against 4)", "qanet-2h", "qanet-3h"),
    ("Convolutional attention does not help (4 blocks against 5)", "qanet-3h", "qanet-conv"),
    ("A weighted mean beats a plain one", "weighted", "mean"),
    ("A weighted mean beats a vote", "weighted", "vote"),
)
