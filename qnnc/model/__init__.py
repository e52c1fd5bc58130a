"""The intermediate representation: a frozen Model around a Cirq circuit, its head and its data."""

from qnnc.model.dataset import Dataset
from qnnc.model.gates import Angle, Gate
from qnnc.model.head import Head
from qnnc.model.model import Layout, Model
from qnnc.model.observable import Observable, Pauli

__all__ = ["Angle", "Dataset", "Gate", "Head", "Layout", "Model", "Observable", "Pauli"]
