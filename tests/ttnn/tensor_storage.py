"""Puts tensors of every type, layout and way of sharding on the chip. It launches no op, so it builds no kernel.

ttnn's own reading of each goes to LABEL.npy. With the argument `check CAPTURE`, it compares a capture with those.
"""

import sys

import numpy as np


def check(capture):
    import tt_dprint

    checksums = {}
    labels = set()
    for record in tt_dprint.read(capture, type="tensor"):
        expected = np.load(f"{record.op_label}.npy")
        np.testing.assert_array_equal(record.values, expected, err_msg=record.op_label)
        assert record.values.shape == record.shape == expected.shape, record
        finite = expected[np.isfinite(expected)].astype(np.float64)
        if finite.size != 0:
            figures = [record.min, record.max, record.mean, record.std]
            np.testing.assert_allclose(figures, [finite.min(), finite.max(), finite.mean(), finite.std()], 1e-9, 1e-9)
        assert (record.nan_count, record.inf_count) == (np.isnan(expected).sum(), np.isinf(expected).sum()), record
        words = record.values.astype("f4" if record.values.dtype.kind == "f" else "i8").tobytes()
        assert checksums.setdefault(words, record.checksum) == record.checksum, record
        labels.add(record.op_label)
    assert len(set(checksums.values())) == len(checksums)
    print(len(labels), "tensors are as ttnn reads them")


def record():
    import ttnn
    from tt_dprint import mark

    device = ttnn.open_device(device_id=0)
    random = np.random.default_rng(1)
    tiled, row_major = ttnn.TILE_LAYOUT, ttnn.ROW_MAJOR_LAYOUT

    def keep(label, make):
        mark(label)
        np.save(f"{label}.npy", np.array(make().to_list(), np.float64).reshape(list(make().shape)))

    def on_device(array, dtype, layout, memory=ttnn.DRAM_MEMORY_CONFIG, tile=None):
        """The constructor is no call that we follow, so the bytes are read from the chip at their first use."""
        data = array.ravel().tolist()
        return lambda: ttnn.Tensor(data, list(array.shape), dtype, layout, device, memory, tile, np.inf)

    def sharded(kind, columns, rows, shape):
        grid = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(columns - 1, rows - 1))])
        if kind is None:
            return ttnn.MemoryConfig(ttnn.BufferType.L1, ttnn.NdShardSpec(ttnn.Shape(shape), grid))
        shards = ttnn.ShardSpec(grid, shape, ttnn.ShardOrientation.ROW_MAJOR)
        return ttnn.MemoryConfig(getattr(ttnn.TensorMemoryLayout, f"{kind}_SHARDED"), ttnn.BufferType.L1, shards)

    reals = random.normal(size=(2, 45, 70)) * 2.0 ** random.integers(-20, 20, size=(2, 45, 1))
    special = reals.copy()
    special[0, 3, 4], special[1, 40, 50], special[1, 44, 69] = np.nan, -np.inf, np.inf
    for name in ("bfloat16", "float32", "bfloat8_b", "bfloat4_b"):
        dtype = getattr(ttnn, name)
        for layout in (tiled,) if name.endswith("_b") else (tiled, row_major):
            for kind, array in (("plain", reals), ("special", special)):
                host = ttnn.Tensor(array.astype("f4"), dtype, layout=layout)
                keep(f"{name}-{layout.name}-{kind}", lambda host=host: ttnn.to_device(host, device))
        for shape in ((16, 32), (32, 16), (16, 16), (8, 32), (1, 32)):
            keep(f"{name}-{shape[0]}x{shape[1]}", on_device(reals, dtype, tiled, tile=ttnn.Tile(shape)))
        for shape in ((32, 32), (16, 32), (32, 16)):
            keep(f"{name}-{shape[0]}x{shape[1]}-transposed", on_device(reals, dtype, tiled, tile=ttnn.Tile(shape, True)))

    for name in ("uint32", "int32", "uint16", "uint8", "int8"):
        limits = np.iinfo(name)
        whole = random.integers(limits.min, limits.max, size=(2, 45, 70), dtype=name, endpoint=True)
        for layout in (tiled, row_major):
            host = ttnn.Tensor(whole, getattr(ttnn, name), layout=layout)
            keep(f"{name}-{layout.name}", lambda host=host: host.to(device))

    for layout, kind, columns, rows, shape in (
        (tiled, "HEIGHT", 2, 1, (64, 96)),
        (tiled, "WIDTH", 2, 1, (128, 64)),
        (tiled, "BLOCK", 2, 2, (96, 64)),
        (tiled, None, 3, 1, (1, 32, 64)),
        (row_major, "HEIGHT", 4, 1, (25, 72)),
        (row_major, "WIDTH", 3, 1, (90, 32)),
        (row_major, "BLOCK", 2, 2, (50, 48)),
        (row_major, None, 3, 1, (1, 16, 32)),
    ):
        memory = sharded(kind, columns, rows, shape)
        keep(f"{layout.name}-{kind}-sharded", on_device(special, ttnn.bfloat16, layout, memory))

    for shape in ((), (5,), (1, 32), (0, 3), (2, 1, 3, 2, 33, 3)):
        for layout in (tiled, row_major):
            array = random.normal(size=shape)
            keep(f"{layout.name}-{'x'.join(map(str, shape))}", on_device(array, ttnn.bfloat16, layout))
    ttnn.close_device(device)


check(sys.argv[2]) if sys.argv[1:2] == ["check"] else record()
