"""Reads a circuit file of any supported format."""

import gzip
import importlib
import io
import os
import re
import zlib
from pathlib import Path

from qnnc.errors import InputError
from qnnc.formats.documents import about
from qnnc.formats.limits import MAX_FILE_BYTES
from qnnc.formats.source import Source

_FORMATS = "OpenQASM 2 or 3, QPY, Cirq JSON or Quil"
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".dill", ".joblib", ".pt", ".pth")
_SUFFIXES = {".qasm": "qasm", ".qpy": "qpy", ".json": "cirq_json", ".quil": "quil"}
_SIGNATURES = {
    "cirq_json": rb"\A(\xef\xbb\xbf)?\s*[{\[]",
    "qasm": rb"(?m)^(\xef\xbb\xbf)?[ \t]*(OPENQASM|include|qreg|qubit)\b",
    "quil": rb"(?m)^(\xef\xbb\xbf)?(DECLARE|DEFGATE|MEASURE|CNOT|CZ|R[XYZ])\b",
}


def read_circuit(path: str | os.PathLike[str]) -> Source:
    """The circuit in a file. Its content decides the format, and failing that its suffix."""
    name, suffix = str(path), Path(path).suffix.lower()
    with about(name):
        content = _content(Path(path))
        format = _format(content, suffix)
        payload = content if format == "qpy" else _text(content)
    # Each reader brings its own parser, so only the one that is needed is imported.
    return importlib.import_module(f"qnnc.formats.{format}").loads(payload, name)


def _content(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if content.startswith(b"\x1f\x8b"):  # as cirq.to_json_gzip and Qiskit's guide to QPY write
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read ({cause}); give the path of a circuit file") from None
    _check_size(len(content))
    return content


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than {MAX_FILE_BYTES >> 20} MiB; split the circuit into parts")


def _format(content: bytes, suffix: str) -> str:
    if not content.removeprefix(b"\xef\xbb\xbf").strip():
        raise InputError("the file is empty; export the circuit again")
    if content.startswith(b"QISKIT"):
        return "qpy"
    if re.match(rb"\x80[\x02-\x05]", content) or suffix in _PICKLE_SUFFIXES:
        raise InputError(
            "this is a pickle, which can run code when loaded, so qnnc does not open it; export the "
            "circuit as QPY with qiskit.qpy.dump(circuit, file), and the weights with numpy.save"
        )
    found = (format for format, signature in _SIGNATURES.items() if re.search(signature, content))
    if (format := next(found, _SUFFIXES.get(suffix))) is None:
        raise InputError(f"this is not a circuit that qnnc recognises; export it as {_FORMATS}")
    return format


def _text(content: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text; save it again with the UTF-8 encoding") from None
