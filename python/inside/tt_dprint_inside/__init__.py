"""What `tt-dprint exec` loads into each Python of its command. It comes with the program, so it needs no install.

Most such processes never use ttnn. So this module imports nothing more until ttnn or pytest has been imported.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# We are found through a link in the control folder, which may go away before this process does.
__path__ = [os.path.realpath(__path__[0])]  # noqa: F821

control_folder = os.environ.get("TT_DPRINT_CONTROL", "")
tensors_folder = os.path.join(control_folder, "tensors")
checks_folder = os.path.join(control_folder, "checks")


def mark(label: "str | None") -> None:
    """Labels the ops that follow, up to the next mark. None ends the label."""
    from tt_dprint_inside import labels

    labels.mark(label)


def remember_devices() -> None:
    """Lets synchronize() work. That keeps each device's object alive until then, so it is not done unasked."""
    from tt_dprint_inside import calls

    calls.remembers_devices = True


def synchronize(only_if_safe: bool) -> None:
    """Waits for the work of each device that a call has used since the last time. ttnn does not wait by itself."""
    from tt_dprint_inside import calls

    calls.synchronize(only_if_safe)


def _follow_ttnn(ttnn: "ModuleType") -> None:
    from tt_dprint_inside import calls

    calls.follow(ttnn)


def _join_pytest(pytest: "ModuleType") -> None:
    from tt_dprint_inside import finds

    finds.join_pytest(pytest)


class _AfterImport:
    """Calls a function when a module has been imported. A script may set variables first, so we must not import it."""

    def __init__(self, name: str, function: "Callable[[ModuleType], None]") -> None:
        self._name = name
        self._function = function

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != self._name:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or spec.loader is None:
            return spec
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_call(module: "ModuleType") -> None:
            execute(module)
            if module.__name__ == name:  # a loader may serve many modules
                self._function(module)

        loader.exec_module = execute_and_call
        return spec


class _MarksOnly:
    """Lets `from tt_dprint import mark` work in a Python that lacks the package. It is the last to be asked."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != "tt_dprint":
            return None
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, os.path.join(__path__[0], "marks_only.py"))


def _after_import(name: str, function: "Callable[[ModuleType], None]") -> None:
    if name in sys.modules:
        function(sys.modules[name])
    else:
        sys.meta_path.insert(0, _AfterImport(name, function))


def install() -> None:
    """Call it once."""
    _after_import("ttnn", _follow_ttnn)
    if os.path.isdir(tensors_folder) or os.path.isdir(checks_folder):
        _after_import("pytest", _join_pytest)
    sys.meta_path.append(_MarksOnly())
