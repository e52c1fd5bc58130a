"""Native Quil for a Rigetti device, which pyQuil parses without a server. Needs the quil extra."""

import tempfile
from pathlib import Path

from pyquil import Program

import qnnc

iris = Path(__file__).parents[1] / "benchmarks/suite/iris-c2x10"
result = qnnc.compress(
    iris / "teacher.qasm",
    head=iris / "head.json",
    data=iris / "train.csv",
    target="rigetti-cepheus",
    recipe="fast",
)
with tempfile.TemporaryDirectory() as folder:
    result.save(Path(folder, "out"))
    program = Program(Path(folder, "out", "circuit.quil").read_text())

print("declared:", ", ".join(program.declarations))
print("qubits:", sorted(program.get_qubit_indices()))
