"""Tells the server which Python call launches each device operation.

ttnn numbers its device operations, and tells the next number. So a note before a call, "from op 12 on it is
ttnn.matmul at model.py:41", covers all the ops of that call. ttnn's own hooks are no use here, since they need its
fast runtime mode off.
"""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from tt_dprint import _control

_LONGEST_LABEL = 200

_label = ""
_installed = False
_in_call = threading.local()
_used_devices: dict[int, Any] = {}


@functools.cache
def _labels_file(process: int) -> int | None:
    """Each process counts its own ops, so a forked one gets a file of its own."""
    folder = _control.folder()
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
    return None if folder is None else os.open(os.path.join(folder, f"labels.{process}"), flags, 0o600)


def _next_op() -> int:
    native = sys.modules.get("ttnn._ttnn")
    return 0 if native is None else int(native.get_device_operation_id())


def _note(call: str) -> None:
    file = _labels_file(os.getpid())
    if file is not None:
        os.write(file, f"{_next_op()}\0{call}\0{_label}\0".encode(errors="replace"))


def mark(label: str | None) -> None:
    """Labels the ops that follow, up to the next mark. None ends the label. Without a server it does nothing."""
    global _label
    _label = "" if label is None else str(label).replace("\0", " ")[:_LONGEST_LABEL]
    _note("")


@functools.cache
def _short_name(path: str) -> str:
    relative = os.path.relpath(path)
    return os.path.basename(path) if relative.startswith(os.pardir) else relative


def _describe(name: str, frame: FrameType | None) -> str:
    """Names the innermost line outside ttnn: `a @ b` reaches ttnn.matmul through a function of ttnn's."""
    while frame is not None and str(frame.f_globals.get("__name__")).partition(".")[0] == "ttnn":
        frame = frame.f_back
    return name if frame is None else f"{name} at {_short_name(frame.f_code.co_filename)}:{frame.f_lineno}"


def _remember_devices(ttnn: ModuleType, values: Sequence[object]) -> None:
    for value in values:
        if isinstance(value, (list, tuple)):
            _remember_devices(ttnn, value[:1])
            continue
        device = value.device() if isinstance(value, ttnn.Tensor) and value.is_allocated() else value
        if isinstance(device, ttnn.MeshDevice):
            _used_devices[id(device)] = device


def _wrap_operations(ttnn: ModuleType, operation_class: Any) -> None:
    original = operation_class.__call__

    @functools.wraps(original)
    def call(operation: Any, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        # An operation may be made of others. The user called the outermost.
        if getattr(_in_call, "active", False):
            return original(operation, *args, **kwargs)
        _remember_devices(ttnn, (*args, *kwargs.values()))
        _note(_describe(operation.python_fully_qualified_name, sys._getframe(1)))
        _in_call.active = True
        try:
            return original(operation, *args, **kwargs)
        finally:
            _in_call.active = False
            _note("")

    operation_class.__call__ = call


def _wrap_replay(ttnn: Any) -> None:
    original = ttnn.execute_trace

    @functools.wraps(original)
    def execute_trace(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        _remember_devices(ttnn, (*args, *kwargs.values()))
        return original(*args, **kwargs)

    ttnn.execute_trace = execute_trace


def _wrap(ttnn: ModuleType) -> None:
    _wrap_operations(ttnn, ttnn.decorators.FastOperation)
    _wrap_operations(ttnn, ttnn.decorators.Operation)
    _wrap_replay(ttnn)


class _AfterImport:
    """Calls a function when ttnn has been imported. A script may set variables first, so we must not import it."""

    def __init__(self, function: Callable[[ModuleType], None]) -> None:
        self._function = function
        self._searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "ttnn" or self._searching:
            return None
        self._searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is None or spec.loader is None:
            return spec
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_call(module: ModuleType) -> None:
            execute(module)
            self._function(module)

        loader.exec_module = execute_and_call
        return spec


def install() -> None:
    """Starts to describe each ttnn call to the server."""
    global _installed
    if _installed:
        return
    _installed = True
    if "ttnn" in sys.modules:
        _wrap(sys.modules["ttnn"])
    else:
        sys.meta_path.insert(0, _AfterImport(_wrap))


def synchronize() -> None:
    """Waits for the work of each device that a call has used since the last time. ttnn does not wait by itself."""
    while _used_devices:
        _, device = _used_devices.popitem()
        ttnn = sys.modules["ttnn"]
        # ttnn 0.75 cannot tell. It refuses to wait for a device that records a trace, which does no harm.
        records_trace = getattr(ttnn, "is_trace_capture_active", lambda _: False)
        # A device that has failed raises here. It has done so in the user's own call too, or will in the next.
        with contextlib.suppress(RuntimeError):
            if not records_trace(device):
                ttnn.synchronize_device(device)
