"""What the report says: its table, its ensemble and its findings."""

# EM and F1 on dev.
SYSTEMS = {
    "bidaf": (57.05, 60.62),
    "bidaf-char": (61.39, 64.84),
    "qanet": (62.914, 66.467),
    "qanet-conv": (62.527, 66.227),
    "qanet-2h": (64.24, 67.67),
    "qanet-3h": (63.74, 67.04),
}
AS_REPORTED = "ensemble-reported"  # With the report's own weights.
_ENSEMBLES = "ensemble", AS_REPORTED
DEV = SYSTEMS | dict.fromkeys(_ENSEMBLES, (66.258, 69.432))
TEST = {"bidaf": (56.298, 59.920)} | dict.fromkeys(_ENSEMBLES, (63.956, 67.442))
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
