import pytest

from qnnc.errors import InputError
from qnnc.model import Observable
from qnnc.model.observable import measurement_groups


def test_a_sum_is_read_and_survives_printing():
    observable = Observable.parse("-1e-3*z2*X0 + 0.25 - Y1")
    assert observable.terms == ((-0.001, ((0, "X"), (2, "Z"))), (0.25, ()), (-1.0, ((1, "Y"),)))
    assert Observable.parse(str(observable)) == observable


@pytest.mark.parametrize("text", ["", "Z", "Z0*X0", "Z0 +", "ZZ", "1e999*Z0"])
def test_bad_text_is_refused(text):
    with pytest.raises(InputError, match="observable"):
        Observable.parse(text)


def test_clashing_letters_are_measured_apart():
    observables = map(Observable.parse, ["Z0", "X0*X1 + Z2"])
    assert measurement_groups(observables) == [{0: "Z", 2: "Z"}, {0: "X", 1: "X"}]
