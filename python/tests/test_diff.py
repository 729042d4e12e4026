import numpy
import pytest
import tt_dprint
from conftest import tool

KERNEL = """
#include <dprint/kernel.h>
void kernel_main(void) { DPRINT_TILE(0, get_absolute_logical_x()); }
"""


class TorchLike:
    """The calls of a torch tensor that needs gradients, in a format that NumPy lacks."""

    def __init__(self, array, *, attached=True, size=2):
        self.array, self.attached, self.size = array, attached, size

    def detach(self):
        return TorchLike(self.array, attached=False, size=self.size)

    def cpu(self):
        return self

    def is_floating_point(self):
        return True

    def element_size(self):
        return self.size

    def float(self):
        return TorchLike(self.array, attached=self.attached, size=4)

    def numpy(self):
        assert not self.attached and self.size == 4
        return self.array


@pytest.fixture(scope="module")
def tensor():
    return numpy.random.default_rng(1).integers(-100, 100, (2, 32, 64)).astype(numpy.float32)


@pytest.fixture(scope="module")
def runs(tmp_path_factory, tensor):
    """Each of four cores prints one tile. In the bad run, one element of the last is 3 too high."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "k.c").write_text(KERNEL)
    bad = tensor.copy()
    bad[1, 7, 40] += 3
    for name, values in (("good", tensor), ("bad", bad)):
        numpy.save(folder / f"{name}.npy", values)
        tool("run", "--on", "(0,0)-(3,0)", "--cb", f"0:Float16_b:4={name}.npy", "--capture", name, "k.c", cwd=folder)
    return folder


@pytest.mark.parametrize("form", [numpy.array, numpy.asfortranarray, TorchLike, lambda array: array.astype(">f8")])
def test_a_wrong_element_is_found_in_any_form_of_tensor(runs, tensor, form):
    assert tt_dprint.diff(runs / "good", form(tensor)).agrees
    result = tt_dprint.diff(form(tensor), runs / "bad")
    (finding,) = result.findings
    assert not result.agrees and "[1, 7, 40]" in result.text
    assert (finding.type, finding.core, finding.cb, finding.position) == ("wrong", (3, 0), 0, (1, 7, 40))


def test_tolerances_and_filters_apply(runs):
    assert not tt_dprint.diff(runs / "bad", runs / "good.npy", atol=2.5).agrees
    assert tt_dprint.diff(runs / "bad", runs / "good.npy", atol=3).agrees
    assert tt_dprint.diff(runs / "bad", runs / "good.npy", pcc=0.999).agrees
    assert not tt_dprint.diff(runs / "bad", runs / "good.npy", pcc=0.999, atol=0).agrees
    (missing,) = tt_dprint.diff(runs / "bad", runs / "good.npy", core="(0,0)-(2,0)").findings
    assert (missing.type, missing.core, missing.position) == ("missing", None, (1, 0, 32))


def test_two_runs_part_on_one_core(runs):
    assert [finding.core for finding in tt_dprint.diff(runs / "good", runs / "bad").findings] == [(3, 0)]
    assert tt_dprint.diff(runs / "good", runs / "bad", core=(2, 0)).agrees


def test_what_cannot_be_compared_is_refused(runs, tensor):
    for sides in ((tensor, tensor), (runs / "good", object()), (runs / "good", tensor * 1j), (runs / "good", "no.npy")):
        with pytest.raises(tt_dprint.UsageError):
            tt_dprint.diff(*sides)
    with pytest.raises(TypeError, match="agrees"):
        bool(tt_dprint.diff(runs / "bad", tensor))


def test_an_archive_of_arrays_is_refused_with_the_way_to_convert_it(capture, golden, tmp_path):
    numpy.savez(tmp_path / "golden.npz", golden)
    with pytest.raises(tt_dprint.UsageError, match="it is a NumPy archive .* numpy.save"):
        tt_dprint.diff(capture, tmp_path / "golden.npz")
