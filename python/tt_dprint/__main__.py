"""python -m tt_dprint: runs a script under `tt-dprint exec`, and names each op after the line that launched it."""

import os
import runpy
import sys
import traceback

from tt_dprint import _control, _ops, _program

USAGE = """\
usage: python -m tt_dprint [OPTION... --] SCRIPT [ARGUMENT]...
       python -m tt_dprint [OPTION... --] -m MODULE [ARGUMENT]...

Runs the script under `tt-dprint exec`. Records and hang reports then give each op's ttnn call and its line in the
script. The options are those of `tt-dprint exec --help`; --context shows the ops in text.
"""


def split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Returns the options and the command. Without `--`, the command starts at -m or at the first *.py."""
    if not arguments or not arguments[0].startswith("-"):
        return [], arguments
    for place, argument in enumerate(arguments):
        if argument == "--":
            return arguments[:place], arguments[place + 1 :]
        if argument == "-m" or (argument.endswith(".py") and not argument.startswith("-")):
            return arguments[:place], arguments[place:]
    return arguments, []


def run(command: list[str]) -> None:
    """Runs the command as the interpreter itself would."""
    if command[0] == "-m":
        sys.argv = command[1:]
        runpy.run_module(command[1], run_name="__main__", alter_sys=True)
        return
    sys.argv = command
    sys.path[0] = os.path.dirname(os.path.realpath(command[0]))
    runpy.run_path(command[0], run_name="__main__")


def show_without_our_frames(error: Exception) -> None:
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals.get("__spec__") in (__spec__, runpy.__spec__):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


def refuse(message: str) -> int:
    print(f"tt-dprint: error: {message}", file=sys.stderr)
    return 2


def main() -> int:
    options, command = split(sys.argv[1:])
    if "--help" in options or "-h" in options:
        print(USAGE, end="")
        return 0
    if command in ([], ["-m"]):
        return refuse(f"no script is named\n{USAGE.rstrip()}")
    if command[0] != "-m" and not os.path.exists(command[0]):
        return refuse(f"cannot open the script {command[0]}")
    if _control.folder() is None:
        interpreter = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
        _program.become(["exec", *options, "--", sys.executable, *interpreter, *command])
    if options:
        return refuse("`tt-dprint exec` already serves this process. Give the options to it")
    _ops.load()
    try:
        run(command)
    except Exception as error:
        show_without_our_frames(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
