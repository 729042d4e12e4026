"""Tells our own failures, which the script must not notice, from the exceptions that are meant for it."""

from __future__ import annotations

import contextlib
import sys
import traceback
from collections.abc import Iterator

_CALLED_BY_US = frozenset({"tt_dprint_inside", "ttnn", "numpy", *sys.stdlib_module_names})


def is_for_script(error: Exception) -> bool:
    """Ask where it is caught. Code that we did not call is a signal handler. A hang would have met the next wait."""
    frames = traceback.walk_tb(error.__traceback__)
    packages = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames}
    return not packages <= _CALLED_BY_US or "TIMEOUT: device timeout" in str(error)


@contextlib.contextmanager
def ignoring_our_failures() -> Iterator[None]:
    """For code that another version of ttnn may not suit."""
    try:
        yield
    except (AttributeError, TypeError, RuntimeError) as error:
        if is_for_script(error):
            raise
