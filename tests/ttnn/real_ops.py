"""real_ops.py [NAME...]: runs real ttnn ops, by default those of OPS, and prints a checksum of each one's result."""

import math
import random
import sys
import zlib

import ttnn

device = ttnn.open_device(device_id=0, l1_small_size=16384)


def tensor(*shape, seed=1, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, low=-0.25, high=0.25):
    numbers = random.Random(seed)
    values = [numbers.uniform(low, high) for _ in range(math.prod(shape))]
    return ttnn.from_buffer(values, list(shape), dtype, device, layout=layout)


def indices(count, limit):
    values = [7 * i % limit for i in range(count)]
    return ttnn.from_buffer(values, [1, count], ttnn.uint32, device, layout=ttnn.ROW_MAJOR_LAYOUT)


def gated_delta_rule(program_config):
    q, k, v = (tensor(1, 64, 1, 32, seed=seed) for seed in range(3))
    decay, beta = tensor(1, 64, 1, high=0), tensor(1, 64, 1, low=0)
    return ttnn.transformer.chunk_gated_delta_rule(q, k, v, decay, beta, chunk_size=64, program_config=program_config)[0]


def pool(op):
    image = tensor(1, 1, 64, 32, layout=ttnn.ROW_MAJOR_LAYOUT)
    extra = {"dilation": [1, 1]} if op is ttnn.max_pool2d else {}
    return op(image, 1, 8, 8, 32, kernel_size=[2, 2], stride=[2, 2], padding=[0, 0], **extra)


def conv2d():
    image = tensor(1, 8, 8, 32, layout=ttnn.ROW_MAJOR_LAYOUT)
    weights = ttnn.from_device(tensor(32, 32, 3, 3, layout=ttnn.ROW_MAJOR_LAYOUT))
    sizes = {"in_channels": 32, "out_channels": 32, "batch_size": 1, "input_height": 8, "input_width": 8}
    return ttnn.conv2d(input_tensor=image, weight_tensor=weights, device=device, kernel_size=(3, 3), **sizes)


a, b = tensor(1, 1, 64, 64), tensor(1, 1, 64, 64, seed=2)
LARGEST = {
    "gated_delta_rule_mono": lambda: gated_delta_rule(ttnn.ChunkGdnMonoProgramConfig()),
    "gated_delta_rule_phased": lambda: gated_delta_rule(ttnn.ChunkGdnPhasedProgramConfig()),
}
OPS = {
    "attention": lambda: ttnn.transformer.scaled_dot_product_attention(a, b, a),
    "conv2d": conv2d,
    "max_pool2d": lambda: pool(ttnn.max_pool2d),
    "avg_pool2d": lambda: pool(ttnn.avg_pool2d),
    "matmul": lambda: ttnn.matmul(a, b),
    "linear": lambda: ttnn.linear(a, b, bias=tensor(1, 1, 1, 64)),
    "layer_norm": lambda: ttnn.layer_norm(a),
    "rms_norm": lambda: ttnn.rms_norm(a),
    "softmax": lambda: ttnn.softmax(a, dim=-1),
    "topk": lambda: ttnn.topk(a, 32)[0],
    "sort": lambda: ttnn.sort(a)[0],
    "cumsum": lambda: ttnn.cumsum(a, dim=2),
    "argmax": lambda: ttnn.argmax(tensor(1, 1, 4, 64, layout=ttnn.ROW_MAJOR_LAYOUT), dim=-1),
    "sum": lambda: ttnn.sum(a, dim=-1),
    "max": lambda: ttnn.max(a, dim=-2),
    "var": lambda: ttnn.var(a, dim=-1),
    "add": lambda: ttnn.add(a, b),
    "multiply_broadcast": lambda: ttnn.multiply(a, tensor(1, 1, 1, 64)),
    "where": lambda: ttnn.where(ttnn.gtz(a), a, b),
    "gelu": lambda: ttnn.gelu(a),
    "exp": lambda: ttnn.exp(a),
    "typecast": lambda: ttnn.typecast(a, ttnn.float32),
    "transpose": lambda: ttnn.transpose(a, -2, -1),
    "permute": lambda: ttnn.permute(a, (2, 1, 0, 3)),
    "reshape": lambda: ttnn.reshape(a, (1, 1, 32, 128)),
    "concat": lambda: ttnn.concat([a, b], dim=-1),
    "slice": lambda: ttnn.slice(a, (0, 0, 32, 0), (1, 1, 64, 32)),
    "pad": lambda: ttnn.pad(a, [(0, 0), (0, 0), (0, 32), (0, 0)], 0.5),
    "repeat": lambda: ttnn.repeat(a, (1, 2, 1, 1)),
    "untilize": lambda: ttnn.untilize(a),
    "tilize": lambda: ttnn.tilize(tensor(1, 1, 64, 64, layout=ttnn.ROW_MAJOR_LAYOUT)),
    "embedding": lambda: ttnn.embedding(indices(32, 64), tensor(64, 32, layout=ttnn.ROW_MAJOR_LAYOUT)),
    "upsample": lambda: ttnn.upsample(tensor(1, 4, 4, 32, layout=ttnn.ROW_MAJOR_LAYOUT), 2),
}

for name in sys.argv[1:] or OPS:
    print(name, zlib.crc32(repr((OPS | LARGEST)[name]().to_list()).encode()), flush=True)
ttnn.close_device(device)
