"""mesh.py CASE: hangs and prints on a mesh of chips. Each case is a function of this file."""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

os.environ["TT_METAL_KERNEL_PATH"] = str(Path("kernels").resolve())  # ttnn reads it as it is imported
Path("kernels").mkdir(exist_ok=True)

import ttnn  # noqa: E402
from programs import full, program  # noqa: E402

ROOT = Path(find_spec("ttnn").origin).parent
EXCHANGE = str(Path(__file__).resolve().with_name("exchange.cpp"))
MUX = "tt_metal/fabric/impl/kernels/tt_fabric_mux.cpp"
GATHER_WRITER = "ttnn/cpp/ttnn/operations/experimental/ccl/all_gather_async/device/kernels/minimal_default_writer.cpp"
NEVER = "cb_wait_front(0, 1);"
ORIGIN = ttnn.CoreCoord(0, 0)


def plant(kernel, statement, replacement):
    copy = Path("kernels") / kernel
    copy.parent.mkdir(parents=True, exist_ok=True)
    text, count = re.subn(statement, replacement, (ROOT / kernel).read_text())
    assert count != 0
    copy.write_text(text)


class Mesh:
    def __init__(self, rows=1, columns=2, fabric=ttnn.FabricConfig.FABRIC_1D):
        ttnn.set_fabric_config(fabric)
        self.device = ttnn.open_mesh_device(ttnn.MeshShape(rows, columns))
        self.places = [ttnn.MeshCoordinate(row, column) for row in range(rows) for column in range(columns)]
        # Writing a tensor waits for earlier ops, so all are made first.
        self.tensors = [full(self.device, 1.0, (1, 1, 256, 64)) for _ in range(2)]
        size = self.device.compute_with_storage_grid_size()
        cores = ttnn.CoreRangeSet([ttnn.CoreRange(ORIGIN, ttnn.CoreCoord(size.x - 1, size.y - 1))])
        self.semaphores = [ttnn.create_global_semaphore(self.device, cores, 0) for _ in range(2)]

    def launch(self, *programs):
        """Takes a program, or None, for each chip."""
        descriptor = ttnn.MeshProgramDescriptor()
        for place, own in zip(self.places, programs, strict=True):
            if own is not None:
                descriptor[ttnn.MeshCoordinateRange(place, place)] = own
        ttnn.generic_op(self.tensors, descriptor)

    def exchange(self, index, signals=1, wanted=1, stray_columns=0, opens=True):
        address = ttnn.get_global_semaphore_address(self.semaphores[0])
        own = program(br=EXCHANGE, args=[address, signals, wanted, stray_columns, int(opens)])
        source, target = (self.device.get_fabric_node_id(self.places[i]) for i in (index, 1 - index))
        arguments = ttnn.RuntimeArgs()
        arguments[0][0] = ttnn.setup_fabric_connection(source, target, 0, own, ORIGIN)
        (kernel,) = own.kernels
        kernel.runtime_args = arguments
        return ttnn.ProgramDescriptor(kernels=[kernel], semaphores=own.semaphores, cbs=[])

    def gather_through_mux(self):
        ttnn.experimental.all_gather_async(
            self.tensors[0],
            persistent_output_buffer=None,
            dim=3,
            multi_device_global_semaphore=self.semaphores,
            topology=ttnn.Topology.Linear,
            num_workers_per_link=2,
            num_links=1,
        )

    def finish(self):
        ttnn.synchronize_device(self.device)
        ttnn.close_mesh_device(self.device)


def prints():
    mesh = Mesh(fabric=ttnn.FabricConfig.DISABLED)
    mesh.launch(*[program(br='DPRINT("here\\n");')] * 2)
    return mesh


def one_chip_stuck():
    mesh = Mesh(fabric=ttnn.FabricConfig.DISABLED)
    greeting = program(br='DPRINT("here\\n");')
    mesh.launch(greeting, program(br=NEVER, cbs={0: 1}))
    mesh.launch(greeting, greeting)
    return mesh


def exchange(*chips):
    mesh = Mesh()
    mesh.launch(*(None if own is None else mesh.exchange(index, **own) for index, own in enumerate(chips)))
    return mesh


def absent():
    return exchange({}, None)


def skipped():
    mesh = absent()
    mesh.launch(None, program(br="(void)0;"))
    return mesh


def too_few():
    return exchange({"signals": 3, "wanted": 3}, {"signals": 2, "wanted": 3})


def stray():
    return exchange({}, {"stray_columns": 2})


def not_opened():
    return exchange({"signals": 64, "wanted": 0, "opens": False}, {"signals": 0, "wanted": 64})


def mux_prints():
    plant(MUX, r"void kernel_main\(\) \{", r'#include "api/debug/dprint.h"\n\g<0> DPRINT("mux\\n");')
    mesh = Mesh()
    mesh.gather_through_mux()
    return mesh


def mux_not_ended():
    plant(GATHER_WRITER, r".*fabric_endpoint_terminate\(.*", "")
    mesh = Mesh()
    mesh.gather_through_mux()
    return mesh


def mux_not_ready():
    plant(MUX, r".*= .*READY_FOR_TRAFFIC;", "")
    mesh = Mesh()
    mesh.gather_through_mux()
    return mesh


def last_of_four_behind():
    mesh = Mesh(2, 2, ttnn.FabricConfig.FABRIC_2D)

    def gather():
        return ttnn.all_gather(ttnn.all_gather(mesh.tensors[0], dim=3, cluster_axis=1), dim=3, cluster_axis=0)

    gather()  # the first call writes its semaphores
    address = ttnn.get_global_semaphore_address(mesh.semaphores[0])
    waiter = program(br="noc_semaphore_wait(get_common_arg_val<volatile uint32_t *>(0), 1);", args=[address])
    mesh.launch(None, None, None, waiter)
    gather()
    return mesh


globals()[sys.argv[1]]().finish()
