"""One real op on many cores, with no print in its kernels. It saves the right result as golden.npy.

tt-dprint exec --tap all --capture run.dplog -- python add_tensors.py
"""

import numpy as np
import ttnn

SHAPE = [2, 96, 160]

# Small integers, so that each sum is exact in bfloat16.
a, b = np.random.default_rng(1).integers(-50, 50, [2, *SHAPE]).astype(np.float32)
np.save("golden.npy", a + b)

device = ttnn.open_device(device_id=0)
tensors = [ttnn.from_buffer(x.ravel().tolist(), SHAPE, ttnn.bfloat16, device, layout=ttnn.TILE_LAYOUT) for x in (a, b)]
ttnn.add(*tensors)
ttnn.close_device(device)
