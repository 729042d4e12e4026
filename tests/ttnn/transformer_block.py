"""One transformer block on 64x128 activations, with no print. It prints a checksum of its result."""

import math
import random
import zlib

import ttnn

TOKENS, WIDTH = 64, 128


def main() -> None:
    device = ttnn.open_device(device_id=0)
    numbers = random.Random(1)

    def tensor(rows: int, columns: int) -> ttnn.Tensor:
        values = [numbers.uniform(-0.25, 0.25) for _ in range(rows * columns)]
        return ttnn.from_buffer(values, [1, 1, rows, columns], ttnn.bfloat16, device, layout=ttnn.TILE_LAYOUT)

    x = tensor(TOKENS, WIDTH)
    wq, wk, wv, wo, up, down = (tensor(WIDTH, WIDTH) for _ in range(6))

    normed = ttnn.layer_norm(x)
    q, k, v = ttnn.matmul(normed, wq), ttnn.matmul(normed, wk), ttnn.matmul(normed, wv)
    scores = ttnn.multiply(ttnn.matmul(q, ttnn.transpose(k, -2, -1)), 1 / math.sqrt(WIDTH))
    x = ttnn.add(x, ttnn.matmul(ttnn.matmul(ttnn.softmax(scores, dim=-1), v), wo))
    x = ttnn.add(x, ttnn.matmul(ttnn.gelu(ttnn.matmul(ttnn.layer_norm(x), up)), down))

    print("checksum", zlib.crc32(repr(x.to_list()).encode()), flush=True)
    ttnn.close_device(device)


main()
