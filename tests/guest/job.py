"""job.py STEP...: opens all chips as a mesh, and does those steps on each."""

import hashlib
import sys
import time

import probe
import ttnn
from programs import full, program

SETTLING_SECONDS, IDLE_SECONDS = 3, 5

# One kernel for all steps, since each build costs the guest several seconds.
KERNEL = r"""
const uint32_t chip = get_common_arg_val<uint32_t>(0), lines = get_common_arg_val<uint32_t>(1);
const uint32_t ending = get_common_arg_val<uint32_t>(2);
const uint32_t x = get_absolute_logical_x(), y = get_absolute_logical_y();
if (ending == 1) {
    volatile uint32_t *signals = (volatile uint32_t *)0x100000;
    *signals = 0;
    const uint64_t neighbour = get_noc_addr(get_common_arg_val<uint32_t>(3), get_common_arg_val<uint32_t>(4), 0x100000);
    noc_async_write(0x100000, neighbour, 4);
    noc_async_write_barrier();
    noc_semaphore_inc(neighbour, 77);
    noc_semaphore_wait(signals, 77);
}
#ifdef DPRINT_ASSERT
DPRINT_ASSERT(ending != 2, "it was told to fail");
#endif
for (uint32_t line = 0; line < lines; line++) {
    DPRINT("line {}\n", line);
}
if (lines == 0 && ending == 0) {
    DPRINT("{}:{}-{} is here\n", chip, x, y);
}
"""
RETURN, HANG, FAIL = range(3)


def open_mesh():
    return ttnn.open_mesh_device(ttnn.MeshShape(1, ttnn.get_num_devices()))


def launch(mesh, lines=0, ending=RETURN, last_core=(0, 0)):
    """Without `lines`, each core says where tt-metal has it. Only the last chip gets the ending."""
    programs = ttnn.MeshProgramDescriptor()
    neighbour = mesh.worker_core_from_logical_core(ttnn.CoreCoord(1, 0))
    for column in range(mesh.get_num_devices()):
        place = ttnn.MeshCoordinate(0, column)
        chip = mesh.get_device_id(place)
        arguments = [chip, lines, ending if chip == mesh.get_num_devices() - 1 else RETURN, neighbour.x, neighbour.y]
        programs[ttnn.MeshCoordinateRange(place, place)] = program(
            br=KERNEL, cbs={0: 1}, args=arguments, last_core=last_core
        )
    ttnn.generic_op([full(mesh, 1.0), full(mesh, 0.0)], programs)
    ttnn.synchronize_device(mesh)


def say(*words):
    print(*words, flush=True)


def prints(mesh):
    grid = mesh.compute_with_storage_grid_size()
    launch(mesh, last_core=(grid.x - 1, grid.y - 1))
    say("cores", grid.x * grid.y * mesh.get_num_devices())


def flood(mesh):
    """More than a ring holds."""
    launch(mesh, 300)


def ops(mesh):
    values = [(index * 37 % 101 - 50) / 16 for index in range(32 * 32)]
    x = ttnn.from_buffer(values, [32, 32], ttnn.bfloat16, mesh, layout=ttnn.TILE_LAYOUT)
    for result in ttnn.get_device_tensors(ttnn.matmul(x, x)):
        say("bits", hashlib.sha256(repr(result.to_list()).encode()).hexdigest()[:16])


def idle_second():
    before, started = probe.counts(), time.monotonic()
    time.sleep(IDLE_SECONDS)
    return probe.Counts(*(round(count / (time.monotonic() - started)) for count in probe.counts().since(before)))


def idle(mesh):
    """The lesser of two tries, since a server may still be busy with the last op."""
    time.sleep(SETTLING_SECONDS)
    used = min(idle_second(), idle_second())
    say("idle bytes", used.bytes_read, "idle aims", used.aims)


def share(mesh):
    """Of the requests to the remote chip since the guest started."""
    say("all requests", probe.counts().queue_requests)
    say("our requests", probe.counts(probe.server_windows()).queue_requests)


def hang(mesh):
    """Its signal goes to the wrong core."""
    launch(mesh, 1, HANG)


def fail(mesh):
    launch(mesh, 1, FAIL)


if __name__ == "__main__":
    started = time.monotonic()
    device = open_mesh()
    say("opened in", round(time.monotonic() - started, 1))
    for step in sys.argv[1:]:
        globals()[step](device)
    ttnn.close_mesh_device(device)
