"""`models.py NAME...` runs parts of models, at sizes that people run and with no print, and prints their checksums."""

import sys
import zlib
from collections.abc import Callable

import numpy as np
import ttnn

SEQUENCES, TOKENS, WIDTH, HEADS = 2, 45, 384, 12


class Tensors:
    """Makes one model's tensors from a seed."""

    def __init__(self, device: ttnn.MeshDevice) -> None:
        self.device = device
        self.numbers = np.random.default_rng(0)

    def on_host(self, *shape: int, scale: float = 1.0, layout: ttnn.Layout = ttnn.TILE_LAYOUT) -> ttnn.Tensor:
        values = scale * self.numbers.normal(size=shape)
        return ttnn.Tensor(values.astype(np.float32), ttnn.bfloat16, layout=layout)

    def random(self, *shape: int, scale: float = 1.0, layout: ttnn.Layout = ttnn.TILE_LAYOUT) -> ttnn.Tensor:
        return ttnn.to_device(self.on_host(*shape, scale=scale, layout=layout), self.device)


def encoder(make: Tensors) -> ttnn.Tensor:
    """A layer of MiniLM's shape, with a padding mask and sharded residuals."""
    lengths = np.array([38, 6]).reshape(SEQUENCES, 1, 1, 1)
    mask = np.where(np.arange(TOKENS) < lengths, 0, -np.inf).repeat(TOKENS, axis=2).astype(np.float32)
    mask = ttnn.to_device(ttnn.Tensor(mask, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT), make.device)
    sharded = ttnn.create_sharded_memory_config(
        (32, WIDTH), ttnn.CoreGrid(y=1, x=4), ttnn.ShardStrategy.HEIGHT, use_height_and_width_as_shard_shape=True
    )

    def linear(x: ttnn.Tensor, columns: int) -> ttnn.Tensor:
        return ttnn.linear(x, make.random(x.shape[-1], columns, scale=0.05), bias=make.random(1, columns, scale=0.05))

    def add_and_norm(x: ttnn.Tensor, y: ttnn.Tensor) -> ttnn.Tensor:
        total = ttnn.add(ttnn.to_memory_config(x, sharded), ttnn.to_memory_config(y, sharded), memory_config=sharded)
        total = ttnn.to_memory_config(total, ttnn.DRAM_MEMORY_CONFIG)
        return ttnn.layer_norm(total, weight=make.random(1, WIDTH), bias=make.random(1, WIDTH), epsilon=1e-12)

    x = make.random(SEQUENCES, TOKENS, WIDTH)
    heads = ttnn.transformer.split_query_key_value_and_split_heads(
        linear(x, 3 * WIDTH), num_heads=HEADS, transpose_key=False
    )
    attended = ttnn.transformer.scaled_dot_product_attention(*heads, attn_mask=mask, is_causal=False)
    x = add_and_norm(x, linear(ttnn.transformer.concatenate_heads(attended), WIDTH))
    return add_and_norm(x, linear(ttnn.gelu(linear(x, 4 * WIDTH)), WIDTH))


def attention(make: Tensors, **configuration: object) -> ttnn.Tensor:
    """A causal head of a Llama's shape. Its compute kernel needs nearly all of a Wormhole's stack and room for code."""
    query, key, value = (make.random(1, 1, 512, 128) for _ in range(3))
    return ttnn.transformer.scaled_dot_product_attention(query, key, value, is_causal=True, **configuration)


def chunked_attention(make: Tensors, *, in_float32: bool) -> ttnn.Tensor:
    chunks = ttnn.SDPAProgramConfig(
        compute_with_storage_grid_size=(4, 1), q_chunk_size=128, k_chunk_size=256, exp_approx_mode=False
    )
    compute = ttnn.WormholeComputeKernelConfig(
        math_fidelity=ttnn.MathFidelity.HiFi4, math_approx_mode=False, fp32_dest_acc_en=in_float32, packer_l1_acc=True
    )
    return attention(make, program_config=chunks, compute_kernel_config=compute)


def stem(make: Tensors) -> ttnn.Tensor:
    """A ResNet's first convolution and pool, on a 64x64 image."""
    features = ttnn.conv2d(
        input_tensor=make.random(1, 64, 64, 3, layout=ttnn.ROW_MAJOR_LAYOUT),
        weight_tensor=make.on_host(64, 3, 7, 7, scale=0.1, layout=ttnn.ROW_MAJOR_LAYOUT),
        device=make.device,
        in_channels=3,
        out_channels=64,
        batch_size=1,
        input_height=64,
        input_width=64,
        kernel_size=(7, 7),
        stride=(2, 2),
        padding=(3, 3),
    )
    window = {"kernel_size": [3, 3], "stride": [2, 2], "padding": [1, 1], "dilation": [1, 1]}
    if ttnn.get_arch_name() != "blackhole":  # ttsim 1.10 lacks an instruction of its relu
        features = ttnn.relu(features)
    return ttnn.max_pool2d(features, 1, 32, 32, 64, **window)


MODELS: dict[str, Callable[[Tensors], ttnn.Tensor]] = {
    "encoder": encoder,
    "attention": attention,
    "attention_bfloat16": lambda make: chunked_attention(make, in_float32=False),
    "attention_float32": lambda make: chunked_attention(make, in_float32=True),
    "stem": stem,
}


def print_checksum(name: str, result: ttnn.Tensor) -> None:
    values = np.array([shard.to_list() for shard in ttnn.get_device_tensors(result)], np.float32)
    if not np.isfinite(values).all():
        sys.exit(f"{name} is not finite")
    print(name, "checksum", zlib.crc32(values.tobytes()), flush=True)


def gather_on_two_chips() -> None:
    ttnn.set_fabric_config(ttnn.FabricConfig.FABRIC_1D)
    mesh = ttnn.open_mesh_device(ttnn.MeshShape(1, 2))
    make = Tensors(mesh)
    parts = ttnn.from_host_shards([make.on_host(1, 1, 64, 128) for _ in range(2)], mesh.shape)
    print_checksum("all_gather", ttnn.all_gather(ttnn.to_device(parts, mesh), dim=3))
    ttnn.close_mesh_device(mesh)


def main() -> None:
    if sys.argv[1:] == ["all_gather"]:
        gather_on_two_chips()
        return
    device = ttnn.open_device(device_id=0, l1_small_size=16384)
    for name in sys.argv[1:]:
        print_checksum(name, MODELS[name](Tensors(device)))
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
