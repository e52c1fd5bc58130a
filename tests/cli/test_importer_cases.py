"""Files as each framework saves them, against the outputs that the framework computed."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

CASES = {
    path.parent: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted((Path(__file__).parents[1] / "formats" / "cases").glob("*/case.json"))
}


def cases(expect):
    chosen = [folder for folder, case in CASES.items() if case["expect"] == expect]
    return pytest.mark.parametrize("folder", chosen, ids=lambda folder: folder.name)


def arguments(folder, *, name_inputs=True):
    case = CASES[folder]
    found = [folder / case["model"], *(f"--observable={text}" for text in case["observables"] or ())]
    found += ["--inputs", ",".join(case["inputs"])] if name_inputs and case["inputs"] else []
    found += ["--weights", folder / case["weights"]] if case["weights"] else []
    return found + data(folder)


def data(folder):
    return ["--data", folder / "inputs.csv"] if (folder / "inputs.csv").exists() else []


def table(source):
    return np.loadtxt(source, delimiter=",", skiprows=1, ndmin=2)


def test_every_case_is_found():
    assert len(CASES) == 41


@cases("read")
def test_predict_gives_the_frameworks_outputs(run, folder):
    result = run("predict", *arguments(folder))
    assert (result.code, result.err) == (0, "")
    found, expected = table(io.StringIO(result.out)), table(folder / "expected.csv")
    np.testing.assert_allclose(
        found, expected if CASES[folder]["inputs"] else expected[:1], rtol=0, atol=1e-9
    )


@cases("read")
def test_the_header_alone_names_the_inputs(run, folder):
    checked = ["--check", folder / "expected.csv", "--tolerance", "1e-9"]
    result = run("inspect", *arguments(folder, name_inputs=False), *checked)
    assert result.code == 0, result


@cases("read")
def test_a_drop_in_gives_the_frameworks_outputs_within_its_tolerance(run, folder, tmp_path):
    options = ["--keep", "outputs", "--recipe", "fast", "--target", "ibm", "-o", tmp_path]
    compressed = run("compress", *arguments(folder), *options)
    assert compressed.code == 0, compressed.err
    assert "scales are unchanged" in compressed.out
    result = run("predict", tmp_path, *data(folder))
    errors = table(io.StringIO(result.out)) - table(folder / "expected.csv")
    assert np.sqrt((errors**2).mean(0)).max() <= 0.01


@cases("refuse")
def test_refusals_convey_the_cause(run, folder):
    result = run("predict", *arguments(folder))
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert folder.name in result.err
    message = result.err.replace(str(folder), "").lower()
    for word in CASES[folder]["cause"].lower().replace("(", "").replace(")", "").split():
        assert word in message or word == "on"
