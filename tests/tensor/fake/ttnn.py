"""As much of ttnn as python/inside touches, on NumPy and with no chip. tests/ttnn runs the same on the real one.

A tensor is float32 in tiles, and its padding is full of NaN. A read that the real ttnn could not survive ends the process.
"""

import ctypes
import enum
import itertools
import os
import sys
import types

import numpy as np

np.seterr(all="ignore")
StorageType = enum.Enum("StorageType", "HOST DEVICE")
_Name = enum.Enum("Name", "FLOAT32 TILE DRAM")
_ids = itertools.count(1)
_state = types.SimpleNamespace(next_op=1, log=None, trace=None)
_free_addresses = []
reads = []  # the queue of each

_ttnn = sys.modules["ttnn._ttnn"] = types.SimpleNamespace(get_device_operation_id=lambda: _state.next_op)
graph = types.SimpleNamespace(is_graph_capture_active=lambda: False)


class SubDeviceManagerId:
    pass


class MeshTraceId(list):
    def __str__(self):
        return str(id(self))


class MeshDevice:
    def __init__(self, chips=1):
        self.chips, self.is_blocked, self._id = chips, False, next(_ids)
        self.shape = [1, chips]
        _state.log = ctypes.CDLL("metal/libtt_metal.so").metal_open()

    def id(self):
        return self._id

    def wait(self):
        """A test may put here what happens during a read."""

    def get_device_id(self, place):
        return place

    def get_device_ids(self):
        return list(range(self.chips))

    def get_num_devices(self):
        return self.chips

    def create_sub_device_manager(self, sub_devices, size):
        return SubDeviceManagerId()

    def load_sub_device_manager(self, manager):
        pass

    def clear_loaded_sub_device_manager(self):
        pass


def open_device(num_command_queues=1):
    return MeshDevice()


def MeshCoordinateRange(shape):
    return range(shape[1])


def get_global_semaphore_address(semaphore):
    return 0


def _tilize(array):
    *batches, rows, columns = array.shape
    padded = np.pad(array, [(0, 0)] * len(batches) + [(0, -rows % 32), (0, -columns % 32)], constant_values=np.nan)
    faces = padded.reshape(-1, 2, 16, padded.shape[-1] // 32, 2, 16).transpose(0, 3, 1, 4, 2, 5)
    return faces.ravel().view(np.uint8)


class Tensor:
    """`data` has the chip as its first dimension."""

    dtype, layout = _Name.FLOAT32, _Name.TILE
    tile = types.SimpleNamespace(tile_shape=[32, 32], transpose_of_faces=False, transpose_within_face=False)

    def __init__(self, data, mesh):
        self.data, self._mesh, self._buffer = np.array(data, np.float32), mesh, next(_ids)
        self._address = _free_addresses.pop() if _free_addresses else self._buffer
        self.shape = list(self.data.shape[1:])
        self.padded_shape = self.shape[:-2] + [-(-size // 32) * 32 for size in self.shape[-2:]]

    def __del__(self):
        _free_addresses.append(self._address)

    def storage_type(self):
        return StorageType.HOST if self._mesh is None else StorageType.DEVICE

    def is_allocated(self):
        return self.data is not None

    def device(self):
        return self._mesh

    def device_coords(self):
        return list(range(self._mesh.chips))

    def buffer_unique_id(self):
        return self._buffer

    def buffer_address(self):
        return self._address

    def logical_volume(self):
        return self.data[0].size

    def memory_config(self):
        return types.SimpleNamespace(buffer_type=_Name.DRAM, is_sharded=lambda: False)

    def cpu(self, blocking=True, cq_id=None):
        if _state.trace is not None or self._mesh.is_blocked:
            os._exit(99)
        self._mesh.wait()
        reads.append(cq_id)
        return Tensor(self.data, None)

    def host_buffer(self):
        return types.SimpleNamespace(
            shape=lambda: [1, len(self.data)], is_local=lambda _: True, get_shard=lambda chip: _tilize(self.data[chip])
        )

    def reshape(self, shape):
        launch("Reshape")
        return Tensor(self.data.reshape(-1, *shape), self._mesh)


class FastOperation:
    def __init__(self, name, function, manual=""):
        self.python_fully_qualified_name, self.function, self.__doc__ = f"ttnn.{name}", function, manual

    def __call__(self, *args, queue_id=None, **kwargs):
        return self.function(*args, **kwargs)


class Operation:
    def __call__(self):
        pass


decorators = types.SimpleNamespace(FastOperation=FastOperation, Operation=Operation)


def throw(error):
    raise error


def launch(name):
    os.write(_state.log, f"- runtime_entry:\n    runtime_id: {_state.next_op}\n    name: {name}\n".encode())
    _state.next_op += 1


def define(name, op_names, compute, manual=""):
    """Makes a call that launches these ops, and gives what `compute` makes of its arguments' arrays."""

    def function(*args, output_tensor=None):
        def run():
            return compute(*(value.data if isinstance(value, Tensor) else value for value in args))

        for op_name in op_names:
            launch(op_name)
        result = output_tensor or Tensor(run(), args[0].device())
        if output_tensor is not None:
            result.data[...] = run()
        if _state.trace is not None:
            _state.trace.append(lambda: np.copyto(result.data, run()))
        return result

    return FastOperation(name, function, manual)


def _upload(array, mesh):
    array = np.asarray(getattr(array, "array", array))
    return Tensor(array if mesh.chips > 1 else array[None], mesh)


def _softmax(scores):
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return np.nan_to_num(weights / weights.sum(-1, keepdims=True), nan=-np.inf)  # as a chip may pack a NaN


def _block(tensor):
    launch("Send")
    tensor.device().is_blocked = True


def _write_cache(cache, row):
    launch("UpdateCache")
    cache.data[..., 0, :] = row.data[..., 0, :] * 2


from_torch = FastOperation("from_torch", _upload)
empty = FastOperation("empty", lambda shape, mesh: Tensor(np.full((mesh.chips, *shape), np.nan), mesh))
deallocate = FastOperation("deallocate", lambda tensor: setattr(tensor, "data", None))
send_async = FastOperation("send_async", _block)
update_cache = FastOperation("update_cache", _write_cache)
generic_op = define("generic_op", ["GenericOp"], np.copy)
all_to_all = define("all_to_all", ["AllToAll"], lambda array: array * [[1], [np.nan], [1]], "Other rows hold garbage.")
add = define("add", ["BinaryNg"], np.add)
reciprocal = define("reciprocal", ["Unary"], np.reciprocal)
neg = define("neg", ["Unary"], np.negative)
where = define("where", ["Ternary"], np.where)
matmul = define("matmul", ["Matmul"], np.matmul)
transpose = define("transpose", ["Transpose"], lambda array: array.swapaxes(-1, -2))
softmax = define("softmax", ["FillPad", "Softmax"], _softmax)
all_gather = define("all_gather", ["AllGather"], lambda array: [np.hstack(array)] * len(array), "cluster_axis")


def synchronize_device(mesh):
    mesh.is_blocked = False


def begin_trace_capture(mesh):
    _state.trace = MeshTraceId()
    return _state.trace


def end_trace_capture(mesh, trace):
    _state.trace = None


def execute_trace(mesh, trace):
    for step in trace:
        step()
