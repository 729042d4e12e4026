"""compared_models.py chip|mesh CASE...: a model for each case, which is good, coarse or flaky. It saves the last result.

On a Wormhole it is the encoder of models.py. On Blackholes it is the encoder's feed-forward part, since ttsim 1.10 lacks
an instruction of their layer norm. On a mesh, only chip 1 has the fault.
"""

import sys

import numpy as np
import ttnn
from models import SEQUENCES, TOKENS, WIDTH, Tensors, encoder

from tt_dprint import mark


class Weights(Tensors):
    def __init__(self, device, case):
        super().__init__(device)
        self.case = case

    def on_host(self, *shape, scale=1.0, layout=ttnn.TILE_LAYOUT):
        values = (scale * self.numbers.normal(size=shape)).astype(np.float32)
        is_coarse = self.case == "coarse" and shape == (4 * WIDTH, WIDTH)
        if self.device.get_num_devices() == 1:
            return ttnn.Tensor(values, ttnn.bfloat4_b if is_coarse else ttnn.bfloat16, layout=layout)
        # A tensor has one type on all chips.
        second = np.float32(ttnn.Tensor(values, ttnn.bfloat4_b, layout=layout).to_list()) if is_coarse else values
        shards = [ttnn.Tensor(each, ttnn.bfloat16, layout=layout) for each in (values, second)]
        return ttnn.from_host_shards(shards, self.device.shape)


def feed_forward(make):
    hidden = ttnn.linear(make.random(SEQUENCES, TOKENS, WIDTH), make.random(WIDTH, 4 * WIDTH, scale=0.05))
    return ttnn.linear(ttnn.gelu(hidden), make.random(4 * WIDTH, WIDTH, scale=0.05))


def main():
    on_mesh = sys.argv[1] == "mesh"
    device = ttnn.open_mesh_device(ttnn.MeshShape(1, 2)) if on_mesh else ttnn.open_device(device_id=0)
    model = feed_forward if ttnn.get_arch_name() == "blackhole" else encoder
    gelu = ttnn.gelu
    for run, case in enumerate(sys.argv[2:]):
        mark(f"run {run}")
        ttnn.gelu = lambda x, case=case: gelu(x, fast_and_approximate_mode=case == "flaky")
        result = model(Weights(device, case))
    np.save(f"{case}.npy", np.concatenate([np.float32(part.to_list()) for part in ttnn.get_device_tensors(result)]))
    ttnn.close_mesh_device(device)


main()
