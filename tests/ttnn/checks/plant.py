"""plant.py CASE...: copies a tensor on two cores, once for each of these cases of cases.hpp."""

import pathlib
import re
import sys

import ttnn
from programs import full, run

FOLDER = pathlib.Path(__file__).parent
CASES = re.findall(r"^    (\w+),$", (FOLDER / "cases.hpp").read_text(), re.MULTILINE)
SHAPE = (64, 128)  # at most one page in each bank, so that the next tensor follows at once


def copy(device, case):
    source = full(device, 1.0, SHAPE)
    result = full(device, 0.0, SHAPE)
    bystander = ttnn.neg(source)  # the_bystander
    grid = device.compute_with_storage_grid_size()
    corners = [device.worker_core_from_logical_core(ttnn.CoreCoord(*at)) for at in ((0, 0), (grid.x - 1, grid.y - 1))]
    arguments = [CASES.index(case), source.buffer_address(), result.buffer_address()]
    arguments += [number for corner in corners for number in (corner.x, corner.y)] + [grid.x * grid.y]
    kernels = {role: str(FOLDER / f"{name}.cpp") for role, name in (("nc", "reader"), ("br", "writer"))}
    kernels["compute"] = str(FOLDER / "compute.cpp")
    run(device, tensors=[source, result], last_core=(1, 0), cbs={0: 2, 1: 4, 16: 2}, args=arguments, **kernels)
    return result.to_list() == source.to_list() and bystander.to_list()[0][0] == -1


if __name__ == "__main__":
    opened = ttnn.open_device(device_id=0)
    for name in sys.argv[1:]:
        print(name, "right" if copy(opened, name) else "wrong", flush=True)
    ttnn.close_device(opened)
