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
    if case["model"].endswith(".quil"):
        pytest.importorskip("pyquil")
    found = [folder / case["model"], *(f"--observable={text}" for text in case["observables"] or ())]
    found += ["--inputs", ",".join(case["inputs"])] if name_inputs and case["inputs"] else []
    found += ["--weights", folder / case["weights"]] if case["weights"] else []
    return found + (["--data", folder / "inputs.csv"] if (folder / "inputs.csv").exists() else [])


def test_every_case_is_found():
    assert len(CASES) == 41


@cases("read")
def test_predict_gives_the_frameworks_outputs(run, folder):
    result = run("predict", *arguments(folder))
    assert (result.code, result.err) == (0, "")
    found = np.loadtxt(io.StringIO(result.out), delimiter=",", skiprows=1, ndmin=2)
    expected = np.loadtxt(folder / "expected.csv", delimiter=",", skiprows=1, ndmin=2)
    np.testing.assert_allclose(
        found, expected if CASES[folder]["inputs"] else expected[:1], rtol=0, atol=1e-9
    )


@cases("read")
def test_the_header_alone_names_the_inputs(run, folder):
    checked = ["--check", folder / "expected.csv", "--tolerance", "1e-9"]
    result = run("inspect", *arguments(folder, name_inputs=False), *checked)
    assert result.code == 0, result


@cases("refuse")
def test_refusals_convey_the_cause(run, folder):
    result = run("predict", *arguments(folder))
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert folder.name in result.err
    message = result.err.replace(str(folder), "").lower()
    for word in CASES[folder]["cause"].lower().replace("(", "").replace(")", "").split():
        assert word in message or word == "on"
