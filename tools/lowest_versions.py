"""Print each dependency, and each of these extras', pinned to its lowest declared version."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = (need for extra in sys.argv[1:] for need in project["optional-dependencies"][extra])
print(*(need.replace(">=", "==").split(",")[0] for need in (*project["dependencies"], *extras)))
