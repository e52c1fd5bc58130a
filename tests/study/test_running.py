import numpy as np
import pandas as pd
import pytest
from scipy import stats

import qnnc
from qnnc.study.catalogue import STUDIES
from qnnc.study.study import Study, Task


@pytest.fixture
def calls(monkeypatch):
    """The seeds that the study `squares` has run. It fails at `stop`."""
    seen = []

    def squares(*, seeds=3, stop=None):
        def square(seed):
            if seed == stop:
                raise KeyboardInterrupt
            seen.append(seed)
            return [{"case": "=1+1", "value": seed**2}]

        tasks, paper = [Task(square, seed=seed) for seed in range(seeds)], [{"case": "=1+1", "value": 7}]
        fields = {"index": ["case"], "measures": ["value"], "draw": lambda rows, summary: {}}
        return Study(name="squares", title="", tasks=tasks, paper=paper, **fields)

    monkeypatch.setitem(STUDIES, "squares", squares)
    return seen


def test_the_summary(calls, tmp_path):
    qnnc.run_study("squares", tmp_path, seeds=4)
    (row,) = pd.read_csv(tmp_path / "summary.csv").itertuples()
    interval = stats.ttest_1samp(np.arange(4) ** 2, 0).confidence_interval()
    assert (row.case, row.value, row.value_paper) == ("'=1+1", 3.5, 7)
    assert row.value + row.value_interval == pytest.approx(interval.high, rel=1e-5)


def test_resuming_after_a_kill(calls, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        qnnc.run_study("squares", tmp_path, seeds=4, stop=3, jobs=1)
    results = tmp_path / "results.jsonl"
    results.write_bytes(results.read_bytes()[:-5])
    for seeds, mean in ((4, 3.5), (2, 0.5), (4, 3.5)):
        assert qnnc.run_study("squares", tmp_path, seeds=seeds, jobs=1)[0].summary.value[0] == mean
    assert calls == [0, 1, 2, 2, 3]


def test_an_occupied_folder(calls, tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(qnnc.InputError, match="--force"):
        qnnc.run_study("squares", tmp_path)
    assert (tmp_path / "summary.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("figure-9", {}, "teacher-student"),
        ("width", {"teacher": "ru"}, "has no --teacher"),
        ("width", {"seeds": 0}, "--seeds"),
        ("noise", {"datasets": "cifar"}, "mnist179"),
        ("teacher-student", {"students": "qp,nope"}, "no such file"),
        ("teacher-student", {"students": ","}, "empty"),
        ("passes", {"passes": "nope"}, "no recipe"),
        ("passes", {"passes": "nope.py:f"}, "cannot load"),
        ("expressibility", {"qubits": 12}, "8 qubits"),
        ("label-flip", {"radius": 9.0}, "--radius"),
    ],
)
def test_refusals_write_nothing(name, options, message, tmp_path):
    with pytest.raises(qnnc.InputError, match=message):
        qnnc.run_study(name, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
