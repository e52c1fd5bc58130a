"""A head from the arrays of a Keras layer, retrained by qnnc, and back as those of a Torch layer."""

import json
from pathlib import Path

import numpy as np

import qnnc

iris = Path(__file__).parents[1] / "benchmarks/suite/iris-c2x10"
saved = json.loads((iris / "head.json").read_text())
kernel, bias = np.transpose(saved["weights"]), np.array(saved["bias"])  # as from dense.get_weights()

head = qnnc.head_from_arrays(kernel, bias, framework="keras")
result = qnnc.compress(iris / "teacher.qasm", head=head, data=iris / "train.csv", target="ibm", recipe="fast")
weight, bias = qnnc.head_to_arrays(result, framework="torch")

print("the new layer reads", ", ".join(map(str, result.model.observables)))
print(weight.round(2), bias.round(2))
