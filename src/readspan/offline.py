"""Turn off the usage reports that dependencies send by default.

Each reads its variable when it is first imported, so the package imports this module first. Worker
processes inherit the variables, and a user's own values stand.
"""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
