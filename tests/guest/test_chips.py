"""What guest_test.c runs under `pytest --dprint`."""

import job
import ttnn


def test_each_chip_prints(dprint):
    mesh = job.open_mesh()
    job.launch(mesh, 2)
    assert sorted((record.chip, record.args[0]) for record in dprint.records()) == [
        (chip, line) for chip in range(mesh.get_num_devices()) for line in range(2)
    ]
    ttnn.close_mesh_device(mesh)
