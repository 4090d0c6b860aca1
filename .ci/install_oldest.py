"""Install each dependency of pyproject.toml at its lower bound."""

import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
required = {*project["dependencies"], *chain(*project["optional-dependencies"].values())}
pins = [name.replace(">=", "==") for name in required if ">=" in name and not name.startswith("torch")]
subprocess.run([sys.executable, "-m", "pip", "install", *sorted(pins)], check=True)
