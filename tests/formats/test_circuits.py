import gzip
import pickle

import pytest

from qnnc.errors import InputError
from qnnc.formats.circuits import read_circuit
from qnnc.formats.limits import MAX_FILE_BYTES
from tests.formats.references import CASES

TEXT_FILES = [
    "qasm3-renamed-inputs/model.qasm",
    "cirq-grid-readout/model.json",
    "quil-declared-memory/model.quil",
]


def assert_reads_as(path, original):
    source, expected = read_circuit(path), read_circuit(original)
    assert (source.circuit, source.symbols) == (expected.circuit, expected.symbols)


@pytest.mark.parametrize("file", TEXT_FILES)
def test_text_saved_by_notepad(file, tmp_path):
    path = tmp_path / "MODEL.TXT"
    path.write_text((CASES / file).read_text(), encoding="utf-8-sig", newline="\r\n")
    assert_reads_as(path, CASES / file)


def test_a_compressed_file(tmp_path):
    original, path = CASES / "qiskit-qcnn" / "model.qpy", tmp_path / "model.qpy.gz"
    path.write_bytes(gzip.compress(original.read_bytes()))
    assert_reads_as(path, original)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.qasm", b" \n", "empty"),
        ("m.qasm", b"// nothing\n", "empty"),
        ("m.qpy", pickle.dumps([1]), "pickle.*QPY"),
        ("m.qpy", b"something else", "not a whole QPY"),
        ("m.qasm", "OPENQASM 3;".encode("utf-16"), "UTF-8"),
        ("m.csv", b"x0,x1\n1,2\n", "not a circuit"),
        ("m.json", b'{"weights": [1]}', "not a Cirq circuit"),
        ("m.json", b"[" * 100_000, "nested too deeply"),
        ("m.gz", gzip.compress(b"OPENQASM 3;")[:-6], "cannot be read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_file(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_circuit(tmp_path / name)


def test_missing_and_oversize_files(tmp_path):
    path = tmp_path / "m.qasm"
    with pytest.raises(InputError, match="No such file"):
        read_circuit(path)
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 256 MiB"):
        read_circuit(path)
