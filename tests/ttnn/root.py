"""Prints the folder of this Python's ttnn, without the time that an import takes."""

import importlib.util
from pathlib import Path

print(Path(importlib.util.find_spec("ttnn").origin).parent)
