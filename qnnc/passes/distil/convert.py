"""Between models and students."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sympy

from qnnc.engine.circuit import NONE
from qnnc.fitting.translate import LETTERS, Columns
from qnnc.model import Gate, Head, Model, Observable
from qnnc.model.angles import angle_values, split_affine
from qnnc.model.cones import light_cone, observed_qubits
from qnnc.model.gates import QUARTER, elementary
from qnnc.passes.distil.student import END, LINK, UPLOAD, Student
from qnnc.targets.rotations import IDENTITY, Rotation, euler, inverse, rotation, then, wrapped

_H = rotation(Gate("h", (0,)))
_TO_Z = {"rz": IDENTITY, "rx": _H, "ry": rotation(Gate("sx", (0,)))}
_LETTER_NAMES = {number: letter for letter, number in LETTERS.items()}


@dataclass(frozen=True, eq=False)
class Encoding:
    """The teacher's input expressions. Students see them standardised, which conditions the fit."""

    columns: Columns
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, teacher: Model, features: np.ndarray) -> Encoding:
        columns = Columns(teacher.inputs)
        for gate in elementary(teacher.gates):
            if gate.is_symbolic:
                columns.number(split_affine(gate.angles[0])[1])
        values = columns.values(features)
        spread = values.std(0)
        return cls(columns, values.mean(0), np.where(spread > 1e-9, spread, 1.0))

    def values(self, features: np.ndarray) -> np.ndarray:
        """NaN marks a row outside an expression's domain."""
        return (
            angle_values(self.columns.expressions, self.columns.inputs, features) - self.centre
        ) / self.spread


def to_student(model: Model, encoding: Encoding, head: np.ndarray) -> Student:
    """The same function of the inputs, without the gates and qubits on which no output depends."""
    gates, qubits = light_cone(list(elementary(model.gates)), observed_qubits(model) or model.readout[:1])
    reader = _Reader({qubit: wire for wire, qubit in enumerate(sorted(qubits))}, encoding)
    for gate in gates:
        reader.add(gate)
    nodes, angles = reader.finish()
    reads = tuple(
        tuple(
            (c, tuple((reader.wires[model.readout[k]], LETTERS[p]) for k, p in product))
            for c, product in o.terms
        )
        for o in model.observables
    )
    return Student(nodes, angles, reads, head).with_encoder_first()


class _Reader:
    """Collects nodes, and glues those of the encoder.

    Those are the uploads with no link since the wire's last upload or its start, and all that leads
    up to an upload without a trained angle, such as the links of a ZZ feature map.
    """

    def __init__(self, wires: dict[int, int], encoding: Encoding) -> None:
        self.wires, self.encoding = wires, encoding
        self.nodes: list[list[int]] = []
        self.angles: list[list[float]] = []
        self.turns = [IDENTITY] * len(wires)
        self.linked: set[int] = set()  # since the last upload
        self.trained: set[int] = set()
        self.untrained_past: list[set[int]] = [set() for _ in wires]

    def add(self, gate: Gate) -> None:
        wires = [self.wires[qubit] for qubit in gate.qubits]
        if gate.name == "swap":
            self.wires.update(zip(gate.qubits, wires[::-1], strict=True))
        elif len(wires) == 2:
            self._link(wires[0], wires[1], _H if gate.name == "cx" else IDENTITY)
        elif gate.is_symbolic:
            self._upload(wires[0], gate.angles[0], _TO_Z[gate.name])
        else:
            self.turns[wires[0]] = then(self.turns[wires[0]], rotation(gate))
            if wrapped(gate.angles[0]) % QUARTER:
                self.trained.add(wires[0])

    def finish(self) -> tuple[np.ndarray, np.ndarray]:
        for wire, turn in enumerate(self.turns):
            tilt, after, before = euler(turn)
            self.nodes.append([END, wire, wire, NONE, 0])
            self.angles.append([before, tilt, 0.0, 0.0, after])
        return np.array(self.nodes), np.array(self.angles)

    def _link(self, first: int, second: int, basis: Rotation) -> None:
        self.angles.append([*self._flush(first, IDENTITY), *self._flush(second, basis), 0.0])
        self.nodes.append([LINK, first, second, NONE, 0])
        self.linked |= {first, second}
        if self.trained & {first, second}:
            self.trained |= {first, second}
        else:
            past = self.untrained_past[first] | self.untrained_past[second] | {len(self.nodes) - 1}
            self.untrained_past[first] = self.untrained_past[second] = past

    def _upload(self, wire: int, angle: sympy.Expr, basis: Rotation) -> None:
        scale, expression, shift = split_affine(angle)
        column = self.encoding.columns.number(expression)
        shift += scale * self.encoding.centre[column]
        self.angles.append([*self._flush(wire, basis, shift), 0.0, 0.0, scale * self.encoding.spread[column]])
        self.nodes.append([UPLOAD, wire, wire, column, wire not in self.linked & self.trained])
        self.linked.discard(wire)
        if wire not in self.trained:
            for node in self.untrained_past[wire]:
                self.nodes[node][-1] = 1

    def _flush(self, wire: int, basis: Rotation, shift: float = 0.0) -> tuple[float, float]:
        """The rz and ry before a diagonal gate in `basis`. The rest is left for the next node."""
        tilt, after, before = euler(then(self.turns[wire], basis))
        self.turns[wire] = then(rotation(Gate("rz", (0,), (after + shift,))), inverse(basis))
        return before, tilt


def physical_links(links: Sequence[tuple[int, int]], width: int, *, swapping: bool) -> list[tuple[int, int]]:
    """The couplers that the links take. An iSWAP is a CZ that also exchanges its wires' places."""
    if not swapping:
        return list(links)
    place, found = list(range(width)), []
    for a, b in links:
        found.append((place[a], place[b]))
        place[a], place[b] = place[b], place[a]
    return found


def to_model(
    student: Student, encoding: Encoding, teacher: Model, *, swapping: bool, head: Head | None
) -> Model:
    """On qubits 0, 1, ... With a `head` of its own, it also has its own observables and bits."""
    gates, place = _to_gates(student, encoding, swapping)
    fields: dict = {"qubits": tuple(range(student.width)), "layout": None, "measured": True}
    if head is not None:
        bits = sorted({wire for terms in student.reads for _, product in terms for wire, _ in product}) or [0]
        fields["observables"] = tuple(_observable(terms, bits) for terms in student.reads)
        fields["head"] = head
        return teacher.with_gates(gates, readout=tuple(place[wire] for wire in bits), **fields)
    wire_of = {
        k: wire
        for observable, terms in zip(teacher.observables, student.reads, strict=True)
        for (_, product), (_, read) in zip(observable.terms, terms, strict=True)
        for (k, _), (wire, _) in zip(product, read, strict=True)
    }
    # A bit that no observable uses still needs a qubit of its own, so that the others keep their numbers.
    spare = (wire for wire in range(student.width + len(teacher.readout)) if wire not in wire_of.values())
    wires = [wire_of[k] if k in wire_of else next(spare) for k in range(len(teacher.readout))]
    readout = tuple(place[wire] if wire < student.width else wire for wire in wires)
    fields["qubits"] = tuple(range(max(student.width, max(readout) + 1)))
    return teacher.with_gates(gates, readout=readout, **fields)


def _to_gates(student: Student, encoding: Encoding, swapping: bool) -> tuple[list[Gate], list[int]]:
    gates, place, expressions = [], list(range(student.width)), encoding.columns.expressions
    for (kind, a, b, column, _), angles in zip(student.nodes.tolist(), student.angles.tolist(), strict=True):
        first, second = (place[a],), (place[b],)
        gates += [Gate("rz", first, (angles[0],)), Gate("ry", first, (angles[1],))]
        if kind == LINK:
            gates += [Gate("rz", second, (angles[2],)), Gate("ry", second, (angles[3],))]
            gates.append(Gate("iswap" if swapping else "cz", first + second))
            if swapping:
                gates += [Gate("rz", qubit, (-QUARTER,)) for qubit in (first, second)]
                place[a], place[b] = place[b], place[a]
        elif kind == UPLOAD and angles[4]:
            scale = angles[4] / encoding.spread[column]
            scale = round(scale) if math.isclose(scale, round(scale), rel_tol=1e-12) else float(scale)
            gates.append(Gate("rz", first, (scale * expressions[column],)))
            gates.append(Gate("rz", first, (-scale * float(encoding.centre[column]),)))
        elif kind == END:
            gates.append(Gate("rz", first, (angles[4],)))
    return gates, place


def _observable(terms: tuple, bits: list[int]) -> Observable:
    return Observable(
        tuple(
            (c, tuple(sorted((bits.index(w), _LETTER_NAMES[p]) for w, p in product))) for c, product in terms
        )
    )
