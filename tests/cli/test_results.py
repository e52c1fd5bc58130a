import json
import shutil
import sys
from pathlib import Path

import pytest

from qnnc.cli.progress import progress_bar

CASE = Path(__file__).parents[2] / "benchmarks" / "suite" / "iris-c2x10"
SAVED = Path(__file__).parents[1] / "report" / "saved-0.1"
COMPRESS = "compress teacher.qasm --head head.json --data train.csv --target fake_manila --recipe fast -o out"


@pytest.fixture(autouse=True)
def case(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(CASE, tmp_path / "case"))


def test_compress_evaluate_export_and_retune(run):
    done = run(*COMPRESS.split(), "--format", "QPY", "--json")
    report = json.loads(done.out)
    assert (done.code, done.err) == (0, "") and report == json.loads(Path("out/report.json").read_text())
    assert report["formats"] == ["qasm", "qpy"] and "--head head.json" in report["commands"][0]
    scores = json.loads(run("evaluate", "out", "--data", "test.csv", "--target", "fake_manila", "--json").out)
    assert scores["noisy"]["accuracy"]["value"] > 0.85 and scores["noisy"]["rows"] == 75
    assert "75 of 75" in run("evaluate", "out", "--data", "test.csv").out
    size = report["teacher"]["cost"]["two_qubit"]
    assert f"search: {size} two-qubit" in run("export", "out", "--two-qubit", size, "-o", "large").out
    assert run("retune", "out", "--target", "rigetti", "--data", "train.csv", "-o", "moved").code == 0
    assert Path("moved/circuit.quil").exists() and Path("large/circuit.qpy").exists()


def test_a_trained_folder_is_a_model(run):
    assert run("train", "--data", "iris", "--epochs", 1, "-o", "net").code == 0
    assert run("evaluate", "net/circuit.qasm", "--head", "net/head.json", "--data", "test.csv").code == 0
    assert "could replace model.json" in run("compress", "net", "--target", "ibm", "-o", "net", "--force").err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (COMPRESS.replace("teacher.qasm", "absent.qasm"), "absent.qasm"),
        (COMPRESS.replace("fake_manila", "fake_manilla"), "did you mean fake_manila"),
        (COMPRESS.replace("fake_manila", "fake_armonk"), "wider than the device"),
        (COMPRESS + " -o ..", "not empty"),
        (COMPRESS + " -o . --force", "could replace head.json"),
        (COMPRESS + " -o train.csv --force", "is a file"),
        (COMPRESS + " --keep all", "--keep all is unknown"),
        (COMPRESS + " --format png", "--format png is unknown"),
        (COMPRESS + " --shots 0", "--shots is 0"),
        ("evaluate teacher.qasm --data test.csv", "needs --head"),
        ("export . -o out", "no frontier.json"),
        ("export SAVED --point 99 -o out", "--point from 0"),
        ("retune SAVED --target ibm --data test.csv -o out", "test.csv"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(run, command, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(*(SAVED if word == "SAVED" else word for word in command.split()))
    assert (done.code, done.out) == (2, "") and cause in done.err and done.err.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar() as progress:
        progress("Growing", 0.5)
    out, err = capsys.readouterr()
    assert out == "" and "Growing" in err
