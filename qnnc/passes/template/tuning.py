"""Fine-tuning a student on the job's rows."""

import numpy as np
import sympy

from qnnc.ansatz import Template, Weights
from qnnc.fitting.adam import Adam
from qnnc.fitting.simulate import outputs
from qnnc.fitting.training import FullBatch, Network, TrainingSet, probabilities
from qnnc.model import Model
from qnnc.passes.job import Job

INPUT_SCALES = (1.0, 0.5)  # features that span a whole turn collide at their extremes


def training_set_for(job: Job) -> TrainingSet:
    """The labels under `accuracy`; otherwise the teacher's class probabilities, scores or outputs."""
    assert job.data is not None
    features, labels, head = job.data.features, job.data.labels, job.teacher.head
    if job.keep == "outputs" or head is None:
        return TrainingSet(features, outputs(job.teacher, features))
    if job.keep == "accuracy" and labels is not None:
        targets = np.eye(head.class_count)[labels] if head.is_classifier else labels[:, None]
    else:
        values = outputs(job.teacher, features)
        targets = probabilities(head, values) if head.is_classifier else head.scores(values)
    return TrainingSet(features, targets, head.is_classifier)


def tuned(
    job: Job,
    training_set: TrainingSet,
    student: Template,
    start: np.ndarray,
    trainer: Adam | FullBatch,
    rng: np.random.Generator,
    *,
    restarts: int,
    rescale: bool,
) -> Model:
    """The fit with the least loss, from the weights `start` and from `restarts` random ones."""
    starts = [start, *(student.random_weights(rng) for _ in range(restarts))]
    if rescale:
        student = _with_input_scales(student)
        scales = np.ones(len(student.weights) - len(start))
        starts = [np.concatenate([angles, scale * scales]) for angles in starts for scale in INPUT_SCALES]
    network, head = Network(student), None if job.keep == "outputs" else student.model.head
    train_head = head is not None and job.retrains_head
    fits = [
        network.fit(training_set, weights, trainer, rng, head=head, train_head=train_head)
        for k, weights in enumerate(starts)
        if not (k and job.clock.expired())
    ]
    best = min(fits, key=lambda fit: fit.losses[-1])
    model = student.bind(best.weights)
    return model.with_fields(head=best.head) if train_head else model


def _with_input_scales(student: Template) -> Template:
    scales, trained, gates = Weights("s"), set(student.weights), []
    for gate in student.model.gates:
        is_upload = gate.is_symbolic and trained.isdisjoint(sympy.Tuple(*gate.angles).free_symbols)
        gates.append(gate._replace(angles=(scales.new() * gate.angles[0],)) if is_upload else gate)
    return Template(student.model.with_gates(gates), (*student.weights, *scales.symbols))
