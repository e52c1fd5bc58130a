import numpy as np
import pandas as pd
import pytest

import qnnc
from qnnc.api.features import FEATURE_SETS
from qnnc.validation import noiseless_outputs

IRIS = pd.read_csv(qnnc.feature_file("iris"))


def test_iris_in_cirq_scores_as_reported():
    result = qnnc.train("iris", ansatz="c2", layers=2, validation="iris")
    test = pd.read_csv(qnnc.feature_file("iris", "test"))
    answers = result.model.head.predict(noiseless_outputs(result.model, test.to_numpy()[:, :4]).outputs)
    assert np.mean(answers == test.label) == result.scores["validation"] > 0.85
    assert result.model == qnnc.train(IRIS, ansatz="c2x2").model  # so the validation rows shaped nothing
    assert result.model != qnnc.train(IRIS, ansatz="c2x2", seed=1).model


def test_a_spreadsheet_with_words_and_raw_units(tmp_path):
    table = (IRIS.iloc[:, :4] * 100).add_prefix("size of ")
    table["Species"] = np.array(["setosa", "versicolor", "virginica"])[IRIS.label]
    table.to_csv(tmp_path / "iris.csv", sep=";")
    result = qnnc.train(tmp_path / "iris.csv", label="species", ansatz="c2x2")
    assert len(result.rescaled) == 4
    assert np.mean(qnnc.predict(result.model, table, label="species").classes == table.Species) > 0.85


def test_a_numeric_target():
    points = np.random.default_rng(0).uniform(0, 3, (200, 2))
    values = 500 + 100 * np.sin(points[:, 0])
    result = qnnc.train((points, values), ansatz="c1", rate=0.05, epochs=30)
    assert result.scores["train"] < values.var() / 20


def test_a_file_without_a_header(tmp_path):
    IRIS.to_csv(tmp_path / "iris.csv", header=False, index=False)
    assert qnnc.train(tmp_path / "iris.csv").model == qnnc.train("iris").model


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_shipped_sets(name):
    model = qnnc.train(name, epochs=1, validation=name).model
    assert (len(model.qubits), model.head.class_count) == (4, 3)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (IRIS.rename(columns={"label": "y"}), {}, "--label"),
        (IRIS.assign(label=1), {}, "two classes"),
        (IRIS.assign(x0=np.nan), {}, "NaN"),
        (IRIS[["label"]], {}, "features and labels"),
        ((np.eye(40), np.arange(40) % 2), {}, "20 qubits"),
        (IRIS, {"encoder": "3:1"}, "encoder"),
        (IRIS, {"ansatz": "c0"}, "c1 to c19"),
        (IRIS, {"rate": float("nan")}, "positive"),
        (IRIS, {"validation": IRIS.iloc[:, :4]}, "no labels"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(qnnc.InputError, match=message):
        qnnc.train(data, **options)
