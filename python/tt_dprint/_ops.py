"""Reaches the package that `tt-dprint exec` loads into this process, which follows ttnn's calls: python/inside."""

import importlib.util
import os
import sys

from tt_dprint import _control

_INSIDE = "tt_dprint_inside"


def load() -> None:
    """Loads it, if Python has not done so as it started. That is so with the options -E, -I and -S."""
    folder = _control.folder()
    if folder is None or _INSIDE in sys.modules:
        return
    spec = importlib.util.spec_from_file_location(_INSIDE, os.path.join(folder, "python", _INSIDE, "__init__.py"))
    assert spec is not None and spec.loader is not None
    inside = sys.modules[_INSIDE] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(inside)
    inside.install()


def install() -> None:
    """Loads it, and prepares for synchronize()."""
    load()
    if _INSIDE in sys.modules:
        sys.modules[_INSIDE].remember_devices()


def mark(label: str | None) -> None:
    """Labels the ops that follow, up to the next mark. None ends the label. Without a server it does nothing."""
    if _INSIDE in sys.modules:
        sys.modules[_INSIDE].mark(label)


def synchronize(only_if_safe: bool) -> None:
    """Waits for each device that a call has used since the last time. That is unsafe if an op may wait for the test."""
    if _INSIDE in sys.modules:
        sys.modules[_INSIDE].synchronize(only_if_safe)
