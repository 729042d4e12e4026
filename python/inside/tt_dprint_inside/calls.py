"""Wraps ttnn's calls. ttnn's own hooks are no use here, since they need its fast runtime mode off."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tt_dprint_inside import checks_folder, describe, labels, tensors_folder
from tt_dprint_inside.call import Call, flatten, is_on_device
from tt_dprint_inside.errors import ignoring_our_failures
from tt_dprint_inside.obstacles import Obstacles

if TYPE_CHECKING:
    from tt_dprint_inside.memory import CallMemory
    from tt_dprint_inside.recorder import Recorder

Function = Callable[..., Any]

# With the position of their argument num_command_queues.
_OPENERS = {"open_device": 3, "open_mesh_device": 3, "create_mesh_device": 3, "CreateDevice": 1, "CreateDevices": 1}


class _Thread(threading.local):
    is_in_call = False


_thread = _Thread()
_used_devices: dict[int, Any] = {}
_recorder: Recorder | None = None
remembers_devices = False
_call_memory: type[CallMemory] | None = None
_obstacles: Obstacles | None = None  # if we may wait for a device ourselves


def _find_tensors(values: tuple[Any, ...]) -> list[Any]:
    return [value for value in flatten(values) if is_on_device(value)]


def _describe(tensors: list[Any]) -> str:
    try:
        return describe.tensors(tensors)
    except (AttributeError, TypeError, RuntimeError):
        return ""  # another version of ttnn, or a tensor that another thread has just freed


def _remember_devices(values: tuple[Any, ...], tensors: list[Any]) -> list[Any]:
    """Returns those that the call uses."""
    mesh_type = sys.modules["ttnn"].MeshDevice
    devices = [tensors[0].device()] if tensors else [value for value in values if isinstance(value, mesh_type)]
    if remembers_devices:
        _used_devices.update((id(device), device) for device in devices)
    return devices


def _run(name: str, manual: str, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    __tracebackhide__ = True
    values = (*args, *kwargs.values())
    inputs = _find_tensors(values)
    # A call without a device launches nothing. In a thread that loads data, it must not count as overlapping.
    if not (devices := _remember_devices(values, inputs)):
        return function(*args, **kwargs)
    lines = describe.lines(sys._getframe(2))
    recording = _recorder.begin(name, manual, lines, args, kwargs) if _recorder is not None else None
    call = f"{name} at {lines[0]}" if lines else name
    memory = _call_memory(inputs) if _call_memory is not None else None
    ops = labels.begin_call(call, "\n".join(lines[1:]), _describe(inputs))
    results: list[Any] = []
    try:
        returned = function(*args, **kwargs)
        results = _find_tensors((returned,))
    finally:
        labels.end_call(ops, _describe(results))
        if memory is not None:
            memory.end(name, call, ops, results)
    if _obstacles is not None and (remembers_devices or recording):
        with ignoring_our_failures():
            _obstacles.note_call(devices[0], recording.call if recording else Call(name, manual, lines, args, kwargs))
    if _recorder is not None and recording is not None:
        _recorder.end(recording, ops, results)
    return returned


def _wrap_operations(operation_class: Any) -> None:
    original = operation_class.__call__

    @functools.wraps(original)
    def call(operation: Any, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        # An operation may be made of others. The user called the outermost.
        if _thread.is_in_call:
            return original(operation, *args, **kwargs)
        _thread.is_in_call = True
        try:
            name = operation.python_fully_qualified_name
            return _run(name, operation.__doc__ or "", functools.partial(original, operation), args, kwargs)
        finally:
            _thread.is_in_call = False

    operation_class.__call__ = call


def _wrap_method(tensor_class: Any, name: str) -> None:
    original = getattr(tensor_class, name)

    @functools.wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if _thread.is_in_call:
            return original(*args, **kwargs)
        _thread.is_in_call = True
        try:
            return _run(f"ttnn.Tensor.{name}", "", original, args, kwargs)
        finally:
            _thread.is_in_call = False

    setattr(tensor_class, name, method)


def _observe(owner: Any, name: str, observer: Function) -> None:
    """After each call, the observer gets what it returned, and then its arguments in order, those with keywords last."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def observed(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        returned = original(*args, **kwargs)
        with ignoring_our_failures():
            observer(returned, (*args, *kwargs.values()))
        return returned

    setattr(owner, name, observed)


def _observe_queues(ttnn: Any, name: str, position: int, observer: Callable[[int], None]) -> None:
    """An open device does not tell how many queues it has."""
    original = getattr(ttnn, name)

    @functools.wraps(original)
    def open_device(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        device = original(*args, **kwargs)
        observer(kwargs.get("num_command_queues", args[position] if position < len(args) else 1))
        return device

    setattr(ttnn, name, open_device)


def _follow_obstacles(ttnn: Any) -> Obstacles:
    obstacles = Obstacles()
    for owner, name, observer in obstacles.observers():
        _observe(owner, name, observer)
    for name, position in _OPENERS.items():
        if hasattr(ttnn, name):
            _observe_queues(ttnn, name, position, obstacles.note_queues)
    return obstacles


def _record_tensors(obstacles: Obstacles) -> None:
    global _recorder
    from tt_dprint_inside.recorder import Recorder

    _recorder = Recorder(obstacles)
    for owner, name, observer in _recorder.observers():
        _observe(owner, name, observer)


def _follow_memory(ttnn: Any) -> None:
    global _call_memory
    from tt_dprint_inside.memory import OBSERVERS, CallMemory

    _call_memory = CallMemory
    for name, observer in OBSERVERS.items():
        _observe(ttnn, name, observer)


def follow(ttnn: Any) -> None:
    """Call it when a module named ttnn has been imported. That may be some other folder of this name."""
    global _obstacles
    if not hasattr(getattr(ttnn, "decorators", None), "FastOperation"):
        return
    _wrap_operations(ttnn.decorators.FastOperation)
    _wrap_operations(ttnn.decorators.Operation)
    if hasattr(ttnn.Tensor, "reshape"):  # the one method that launches ops without an operation
        _wrap_method(ttnn.Tensor, "reshape")
    _observe(ttnn, "execute_trace", lambda _, values: _remember_devices(values, []))
    records, checks = os.path.isdir(tensors_folder), os.path.isdir(checks_folder)
    if not (records or checks or "pytest" in sys.modules):
        return
    _obstacles = _follow_obstacles(ttnn)
    for name in ("to", "cpu", "to_list", "to_torch", "to_numpy", "item") if records or checks else ():
        if hasattr(ttnn.Tensor, name):
            _wrap_method(ttnn.Tensor, name)
    if records:
        _record_tensors(_obstacles)
    if checks:
        _follow_memory(ttnn)


def synchronize(only_if_safe: bool) -> None:
    while _used_devices:
        _, device = _used_devices.popitem()
        if only_if_safe and _obstacles is not None and _obstacles.may_stall(device):
            continue
        ttnn = sys.modules["ttnn"]
        # ttnn 0.75 cannot tell. It refuses to wait for a device that records a trace, which does no harm.
        records_trace = getattr(ttnn, "is_trace_capture_active", lambda _: False)
        # A device that has failed raises here. It has done so in the user's own call too, or will in the next.
        with contextlib.suppress(RuntimeError):
            if not records_trace(device):
                ttnn.synchronize_device(device)
