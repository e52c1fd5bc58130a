"""A saved model, compressed and then run on the runtime's primitives with no second transpile."""

from pathlib import Path

import pandas as pd
from qiskit_ibm_runtime import EstimatorV2, SamplerV2
from qiskit_ibm_runtime.fake_provider import FakeManilaV2

import qnnc

iris, backend = Path(__file__).parents[1] / "benchmarks/suite/iris-c2x10", FakeManilaV2()
result = qnnc.compress(
    iris / "teacher.qasm", head=iris / "head.json", data=iris / "train.csv", target=backend, recipe="fast"
)

rows = pd.read_csv(iris / "test.csv")[::10]
print("labels   ", rows["label"].to_numpy())
print("sampler  ", qnnc.run_primitive(result, SamplerV2(mode=backend), rows, shots=1024).classes)
print("estimator", qnnc.run_primitive(result, EstimatorV2(mode=backend), rows, precision=0.05).classes)
