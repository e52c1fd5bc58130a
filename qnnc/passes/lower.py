"""Rewrite a placed model in its target's native gates."""

from qnnc.model import Model
from qnnc.targets import Target
from qnnc.targets.lowering import lower_gates


def lower(model: Model, target: Target, *, keep_unitary: bool) -> Model:
    """Without `keep_unitary`, Z rotations that no observable can see are dropped, and so is the layout."""
    if keep_unitary:
        return model.with_gates(lower_gates(model.gates, target))
    gates = lower_gates(model.gates, target, drop_leading_phases=True, measured=phase_blind_qubits(model))
    return model.with_gates(gates, layout=None)


def phase_blind_qubits(model: Model) -> set[int]:
    """The qubits on which no observable has an X or a Y."""
    products = (product for observable in model.observables for _, product in observable.terms)
    return set(model.qubits) - {
        model.readout[k] for product in products for k, axis in product if axis != "Z"
    }
