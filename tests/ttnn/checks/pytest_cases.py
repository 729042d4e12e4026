"""Under `exec --check`, the second and the fourth test must fail, though they have one line at fault."""

import pytest
import ttnn
from plant import copy


@pytest.fixture(scope="module")
def device():
    opened = ttnn.open_device(device_id=0)
    yield opened
    ttnn.close_device(opened)


@pytest.mark.parametrize("case", ["healthy", "early_push", "polled", "early_push"])
def test_copy(device, case):
    assert copy(device, case)
