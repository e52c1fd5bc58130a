"""Devices measure Z only, so other observables need a change of basis, and a circuit for each basis."""

from qnnc.model import Gate, Model, Observable
from qnnc.model.gates import ONTO_Z
from qnnc.model.observable import group_of, measurement_groups
from qnnc.targets.lowering import lower_gates
from qnnc.targets.target import Target


def measured_circuits(model: Model, target: Target) -> list[Model]:
    """A native model for each of `measurement_groups(model.observables)`, in that order.

    Each ends with its change of basis, and its observables are the terms that it reads, written in Z.
    So the models' outputs add up to the original's. A model that reads only Z is returned as it is.
    """
    if all(observable.is_diagonal for observable in model.observables):
        return [model]
    groups = measurement_groups(model.observables)
    return [
        model.with_gates(
            [*model.gates, *_basis_change(basis, model, target)],
            observables=tuple(_share(observable, g, groups) for observable in model.observables),
            head=model.head if len(groups) == 1 else None,
            layout=None,
        )
        for g, basis in enumerate(groups)
    ]


def _basis_change(basis: dict[int, str], model: Model, target: Target) -> list[Gate]:
    turns = {model.readout[k]: ONTO_Z[axis] for k, axis in sorted(basis.items()) if axis != "Z"}
    gates = [Gate(name, (qubit,), (angle,)) for qubit, (name, angle) in turns.items()]
    return lower_gates(gates, target, measured=turns)


def _share(observable: Observable, group: int, groups: list[dict[int, str]]) -> Observable:
    terms = tuple(
        (coefficient, tuple((k, "Z") for k, _ in product))
        for coefficient, product in observable.terms
        if group_of(product, groups) == group
    )
    return Observable(terms or ((0.0, ()),))
