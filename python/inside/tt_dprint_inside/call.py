"""One call of ttnn's, and what its name and arguments say about it."""

from __future__ import annotations

import functools
import itertools
import math
import numbers
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tt_dprint_inside import labels

# From here on a number rounds to bfloat16's infinity, as float32's least does in a mask.
_INFINITE_AS_BFLOAT16 = float.fromhex("0x1.ffp127")
_OUTPUT_KEYWORD = re.compile(r"(?<!grad_)output(?!_grad)|^out$|optional_tensor|persistent|intermediate")
_WRITING_NAMES = re.compile(r"generic_op|tensor_partial|cache|clip_grad_norm|recurrent_gated_delta|ring_indexer")
_PARTIAL_NAMES = re.compile(r"experimental|sparse|moe|partial")
_MESH_WORDS = re.compile(r"cluster_axis|num_links|[Tt]opology|MeshCoordinate|MeshSocket|fabric")
# Collectives that send to some chips only, and calls whose manual admits to rows that they do not write.
_UNWRITTEN_WORDS = re.compile(
    r"point_to_point|reduce_to_root|garbage|placeholder row|(left|contain) uninitialized|(is|are) not written"
    r"|(outputs|slots) are unspecified"
)

_call_numbers = itertools.count(1)


def is_on_device(value: Any) -> bool:
    ttnn = sys.modules["ttnn"]
    return isinstance(value, ttnn.Tensor) and value.storage_type() == ttnn.StorageType.DEVICE and value.is_allocated()


def is_on_host(value: Any) -> bool:
    ttnn = sys.modules["ttnn"]
    return isinstance(value, ttnn.Tensor) and value.storage_type() != ttnn.StorageType.DEVICE


def flatten(values: Iterable[Any]) -> list[Any]:
    """With the members of each list in its place. Lists of numbers are left out: they may be a tensor's data."""
    found: list[Any] = []
    for value in values:
        if isinstance(value, (list, tuple)):
            if value and not isinstance(value[0], (int, float)):
                found += flatten(value)
        elif type(value).__name__ == "ComplexTensor":
            found += (value.real, value.imag)
        else:
            found.append(value)
    return found


@dataclass(frozen=True)
class Habits:
    """What all calls of one function have in common."""

    only_allocates: bool
    ignores_inputs: bool
    uploads: bool  # its result has just the bytes of its argument on the host
    uploads_into_argument: bool
    downloads: bool
    works_in_place: bool
    may_write_inputs: bool  # without returning them
    may_wait: bool  # for an op that is launched later, or for the host
    runs_own_kernels: bool  # the script's
    crosses_chips: bool
    leaves_parts_unwritten: bool


@functools.cache
def _habits(name: str, manual: str) -> Habits:
    last = name.rpartition(".")[2]
    return Habits(
        only_allocates=re.fullmatch(r"empty(_like)?|allocate_tensor_on_device|.*create_.*_buffers?", last) is not None,
        ignores_inputs=last == "deallocate" or last.endswith("_like") or last == "copy_host_to_device_tensor",
        uploads=last in ("to_device", "to", "copy_host_to_device_tensor"),
        uploads_into_argument=last == "copy_host_to_device_tensor",
        downloads=last
        in ("from_device", "copy_device_to_host_tensor", "cpu", "to_torch", "to_list", "to_numpy", "item"),
        works_in_place=last.endswith("_"),
        may_write_inputs=_WRITING_NAMES.search(last) is not None,
        may_wait=re.search(r"send|recv|socket|prefetcher", last) is not None,
        runs_own_kernels=last == "generic_op",
        crosses_chips=_MESH_WORDS.search(f"{last} {manual}") is not None,
        leaves_parts_unwritten=_UNWRITTEN_WORDS.search(f"{last} {manual}") is not None,
    )


class Call:
    """It holds no tensor, so it can be kept without keeping memory of the chip's."""

    def __init__(self, name: str, manual: str, lines: list[str], args: tuple[Any, ...], kwargs: dict[str, Any]):
        values = flatten((*args, *kwargs.values()))
        reals = [value for value in values if isinstance(value, numbers.Real) and not isinstance(value, int)]
        programs_each_chip = any(type(value).__name__ == "MeshProgramDescriptor" for value in values)
        self.name = name
        self.habits = _habits(name, manual)
        self.may_wait = self.habits.may_wait or programs_each_chip
        # In training, a batch norm updates its running figures.
        self.may_write_inputs = self.habits.may_write_inputs or kwargs.get("training") is True
        self.blocks = self.habits.downloads and not any(value is False for value in values)
        self.queue = kwargs.get("queue_id", kwargs.get("cq_id"))
        if self.queue is None and (self.habits.uploads or self.habits.downloads):
            self.queue = next((value for value in args if type(value).__name__ in ("int", "QueueId")), None)
        self.ops = labels.OpRange(0)
        self.follows_unseen_ops = labels.has_unseen_ops()
        self.has_remote_inputs = False  # on chips of another host
        self.is_reported = False  # the server has heard of its ops
        self.facts: dict[str, Any] = {
            "number": next(_call_numbers),
            "name": name,
            "line": lines[0] if lines else "",
            "callers": "\n".join(lines[1:]),
            "label": labels.label,
            "test": os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0],
            "crosses_chips": self.habits.crosses_chips or programs_each_chip,
            "leaves_parts_unwritten": self.habits.leaves_parts_unwritten,
            "given_nan": any(math.isnan(real) for real in reals),
            "given_infinity": any(abs(float(real)) >= _INFINITE_AS_BFLOAT16 for real in reals),
        }

    @property
    def fills_outputs(self) -> bool:
        """Whether nothing is left of what a tensor held that it was given for its result."""
        may_leave_parts = self.facts["crosses_chips"] or self.facts["leaves_parts_unwritten"] or self.may_write_inputs
        return not may_leave_parts and _PARTIAL_NAMES.search(self.name) is None

    @property
    def has_launched(self) -> bool:
        return self.ops.end != self.ops.first


def split_tensors(call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    """The tensors on a device that the call reads, and those that it was given to write into."""
    read = [*args, *(value for key, value in kwargs.items() if not _OUTPUT_KEYWORD.search(key))]
    written = [value for key, value in kwargs.items() if _OUTPUT_KEYWORD.search(key)]
    inputs, outputs = ([value for value in flatten(values) if is_on_device(value)] for values in (read, written))
    if call.habits.runs_own_kernels and inputs:
        outputs.append(inputs.pop())
    return inputs, outputs
