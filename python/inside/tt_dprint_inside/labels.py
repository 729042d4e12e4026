"""Tells the server which call launches each device operation. host/exec/op_labels.h describes the file.

ttnn numbers its device operations, and tells the next number. So a note before a call, "from op 12 on it is
ttnn.matmul at model.py:41", covers all the ops of that call.
"""

from __future__ import annotations

import os
import sys
import threading
from dataclasses import dataclass

from tt_dprint_inside import control_folder, errors

_LONGEST_LABEL = 200

label = ""


@dataclass(slots=True, eq=False)
class OpRange:
    """The ops of one call. While calls of two threads overlap, nobody knows whose an op is."""

    first: int
    end: int = 0
    is_shared: bool = False


class _File:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.running: list[OpRange] = []
        self.end_op = 1  # after the last op of a call
        self.has_unseen_ops = False
        self._descriptor: int | None = None

    def write(self, op: int, call: str = "", callers: str = "", inputs: str = "", results: str = "") -> None:
        entry = f"{op}\0{call}\0{label}\0{callers}\0{inputs}\0{results}\0".encode(errors="replace")
        try:
            if self._descriptor is None:
                flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
                self._descriptor = os.open(os.path.join(control_folder, f"labels.{os.getpid()}"), flags, 0o600)
            os.write(self._descriptor, entry)
        except OSError as error:  # with a full disk, or with the server gone, ops only lack their calls
            if errors.is_for_script(error):
                raise


_file = _File()


def _start_anew() -> None:
    global _file
    _file = _File()


os.register_at_fork(after_in_child=_start_anew)


def _next_op() -> int:
    native = sys.modules.get("ttnn._ttnn")
    return 0 if native is None else int(native.get_device_operation_id())


def mark(text: str | None) -> None:
    global label
    with _file.lock:
        label = "" if text is None else str(text).replace("\0", " ")[:_LONGEST_LABEL]
        _file.write(_next_op())


def has_unseen_ops() -> bool:
    """Whether anything but a call that we follow has launched an op, as a C++ extension may. Ask before each call."""
    with _file.lock:
        _file.has_unseen_ops |= not _file.running and _next_op() > _file.end_op
        return _file.has_unseen_ops


def begin_call(call: str, callers: str, inputs: str) -> OpRange:
    with _file.lock:
        ops = OpRange(_next_op())
        if not _file.running:
            _file.write(ops.first, call, callers, inputs)
        else:
            _file.write(ops.first)
            ops.first = _file.running[0].first
            for overlapping in (*_file.running, ops):
                overlapping.is_shared = True
        _file.running.append(ops)
        return ops


def end_call(ops: OpRange, results: str) -> None:
    with _file.lock:
        ops.end = _file.end_op = _next_op()
        if ops in _file.running:  # it is not if the call has forked
            _file.running.remove(ops)
        _file.write(ops.end, results="" if ops.is_shared or ops.end == ops.first else results)
