import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qnnc

QASM = 'OPENQASM 3.0; include "stdgates.inc"; input float[64] x0; qubit[1] q; ry(x0) q[0];'


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.qasm").write_text(QASM)
    Path("rows.csv").write_text("x0\n0.5\n3.0\n")


def predicted(run, head):
    Path("head.json").write_text(json.dumps(head))
    return list(
        csv.reader(io.StringIO(run("predict", "net.qasm", "--data=rows.csv", "--head=head.json").out))
    )


def test_a_numeric_head_prints_a_value(run):
    header, *rows = predicted(run, {"weights": [[2]], "bias": [1]})
    assert header == ["Z0", "value"]
    np.testing.assert_allclose(np.array(rows, float), np.cos([[0.5], [3]]) * [1, 2] + [0, 1], atol=1e-14)


def test_text_cannot_become_a_formula(run):
    rows = predicted(run, {"observables": ["-Z0"], "weights": [[1]], "bias": [0], "classes": ["=1+1", -1]})
    assert (rows[0], [row[1] for row in rows[1:]]) == (["'-Z0", "class"], ["'=1+1", "-1"])


def test_json(run):
    found = json.loads(run("predict", "net.qasm", "--data", "rows.csv", "--json").out)
    np.testing.assert_allclose(found["outputs"], np.cos([[0.5], [3]]))
    found = json.loads(run("inspect", "net.qasm", "--observable", "X0", "--json").out)
    assert (found["inputs"], found["observables"]) == (["x0"], ["X0"])


def test_check_passes_predicts_own_output_and_fails_another(run):
    Path("ours.csv").write_text(run("predict", "net.qasm", "--data=rows.csv", "--observable=X0").out)
    check = ("inspect", "net.qasm", "--data=rows.csv", "--check=ours.csv")
    assert run(*check, "--observable=X0").code == 0
    result = run(*check)
    assert result.code == 1 and "would fit: --observable X0" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.qasm"], "absent.qasm"),
        (["net.qasm"], "--data"),
        (["net.qasm", "--data", "absent.csv"], "absent.csv: cannot read"),
        (["net.qasm", "--inputs", "[/bold]\x1b[2J"], r"unknown input [/bold]\x1b[2J"),
    ],
)
def test_bad_input_is_one_plain_line(run, arguments, message):
    result = run("predict", *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1) and message in result.err


@pytest.mark.parametrize(
    ("error", "code"), [(OSError(28, "the cause", "out"), 2), (qnnc.ValidationError("the cause"), 1)]
)
def test_exit_codes(run, monkeypatch, error, code):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("qnnc.api.reading.predict", fail)
    result = run("predict", "net.qasm")
    assert result.code == code and result.err.endswith("the cause\n")


def test_version(run):
    assert run("--version").out == f"qnnc {qnnc.__version__}\n"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "qnnc", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "predict" in result.stdout and "typer" in imported
    assert not imported & {"numpy", "rich", "pydantic"}
