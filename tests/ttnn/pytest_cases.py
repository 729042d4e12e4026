"""The tests that ttnn_python_test.c runs under `pytest --dprint`. Some fail or hang on purpose."""

import os

import pytest
import tt_dprint
import ttnn
from programs import full, run


COUNT = 'for (uint32_t i = 0; i < 300; i++) { DPRINT("test {} line {}\\n", get_common_arg_val<uint32_t>(0), i); }'
UNFINISHED = 'DPRINT("no line end");'
STUCK = 'DPRINT("before the wait\\n"); cb_wait_front(0, 1);'
FAILING = 'DPRINT_ASSERT(get_common_arg_val<uint32_t>(0) == 0, "got {}", get_common_arg_val<uint32_t>(0));'


@pytest.fixture(scope=os.environ.get("DEVICE_SCOPE", "module"))
def device():
    device = ttnn.open_device(device_id=0)
    yield device
    ttnn.close_device(device)


def test_prints_and_passes(device):
    run(device, br=COUNT, nc=UNFINISHED, args=[1], wait=False)


def test_prints_and_fails(device):
    run(device, br=COUNT, args=[2], wait=False)
    pytest.fail("on purpose")


def test_prints_and_reads_its_records(device, dprint):
    tt_dprint.mark("layer 3")
    op = run(device, br=COUNT, args=[3], wait=False)
    records = dprint.records()
    assert [record.args for record in records] == [[3, i] for i in range(300)]
    assert {(record.op, record.op_label) for record in records} == {(op, "layer 3")}
    assert "ttnn.generic_op at programs.py:" in records[0].op_call
    assert dprint.records(risc="NC") == []
    dprint.clear()
    run(device, br=COUNT, args=[4], wait=False)
    assert {record.args[0] for record in dprint.records()} == {4}


def test_hangs_unawaited(device):
    run(device, br=STUCK, cbs={0: 1}, wait=False)


def test_hangs_in_a_read(device):
    tensors = [full(device, 1.0), full(device, 0.0)]
    run(device, br=STUCK, cbs={0: 1}, tensors=tensors, wait=False)
    tensors[1].to_list()


def test_awaits_ctrl_c(device, capfd):
    run(device, br=COUNT, args=[5])
    with capfd.disabled():
        print("ready", flush=True)
    # A signal that came just before a blocking call would not end it.
    while True:
        pass


def test_asserts(device):
    run(device, br=FAILING, args=[7])
