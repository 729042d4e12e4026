"""planted_models.py CASE...: the parts of models.py, each with one fault in a tensor of the script's."""

import sys

import numpy as np
import ttnn
from models import MODELS, WIDTH, Tensors

from tt_dprint import mark


class Planted(Tensors):
    """Sets some elements of the first tensor that has this shape."""

    def __init__(self, device, shape, at, value):
        super().__init__(device)
        self.shape, self.at, self.value = shape, at, value

    def on_host(self, *shape, scale=1.0, layout=ttnn.TILE_LAYOUT):
        values = scale * self.numbers.normal(size=shape)
        if shape == self.shape:
            values[self.at], self.shape = self.value, None
        return ttnn.Tensor(values.astype(np.float32), ttnn.bfloat16, layout=layout)


CASES = {
    "encoder": ("encoder", None, None, None),
    "attention": ("attention", None, None, None),
    "stem": ("stem", None, None, None),
    "large_weights": ("encoder", (WIDTH, 4 * WIDTH), np.s_[:, 700], 3e38),
    "large_filter": ("stem", (64, 3, 7, 7), np.s_[37], 3e38),
    "nan_in_filter": ("stem", (64, 3, 7, 7), np.s_[9, 1, 2, 3], np.nan),
}

device = ttnn.open_device(device_id=0, l1_small_size=16384)
for case in sys.argv[1:]:
    mark(case)
    model, *fault = CASES[case]
    result = np.array(MODELS[model](Planted(device, *fault)).to_list())
    print(f"{case}: {np.count_nonzero(~np.isfinite(result))} not finite", flush=True)
ttnn.close_device(device)
