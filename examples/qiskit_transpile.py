"""qnnc inside `transpile`: as the init stage, as a pass, and as the synthesis of a matrix."""

import numpy as np
from qiskit import QuantumCircuit, generate_preset_pass_manager, transpile
from qiskit.circuit.library import efficient_su2, z_feature_map
from qiskit.quantum_info import Operator
from qiskit.transpiler import PassManager
from qiskit_ibm_runtime.fake_provider import FakeManilaV2

import qnnc

backend, ansatz = FakeManilaV2(), efficient_su2(3, reps=10, entanglement="full")
trained = ansatz.assign_parameters(np.random.default_rng(0).normal(size=ansatz.num_parameters))
circuit = z_feature_map(3, reps=1).compose(trained)
print("Qiskit alone:", transpile(circuit, backend, optimization_level=3).count_ops()["cx"], "CX")
print("init stage:", transpile(circuit, backend, init_method="qnnc").count_ops()["cx"], "CX")

manager = generate_preset_pass_manager(backend=backend)
manager.pre_init = PassManager(qnnc.CompressPass(backend, tolerance=0.02, permute=True))
print("pass, within d = 0.02:", manager.run(circuit).count_ops()["cx"], "CX")

matrix = QuantumCircuit(3)
matrix.unitary(Operator(trained), [0, 1, 2])
print("matrix:", transpile(matrix, backend, unitary_synthesis_method="qnnc").count_ops()["cx"], "CX")
