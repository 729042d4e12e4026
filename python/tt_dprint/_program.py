"""Starts the `tt-dprint` program that is installed inside this package."""

import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn


def become(arguments: Sequence[str]) -> NoReturn:
    """Replaces this process, so that signals and the exit status need no go-between."""
    program = os.path.join(os.path.dirname(__file__), "bin", "tt-dprint")
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(program, ["tt-dprint", *arguments])


def restart_under_exec(options: Sequence[str]) -> NoReturn:
    """Runs this interpreter's own command line once more, as the command of `tt-dprint exec OPTIONS`."""
    become(["exec", *options, "--", sys.executable, *sys.orig_argv[1:]])


def main() -> NoReturn:
    become(sys.argv[1:])
