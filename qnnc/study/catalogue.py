"""The studies by name. A function's keywords are its study's options."""

from collections.abc import Callable
from dataclasses import replace

from qnnc.study import accuracy, circle, descriptors, evaluator, synthesis, teacher_student
from qnnc.study.study import Study


def distillation_paper(*, seeds: int = 3, compress_seeds: int = 2) -> list[Study]:
    """Every study of the distillation paper. `width` gets ten times the seeds."""
    studies = (synthesis.distance, accuracy.retargeting, accuracy.compression, accuracy.noise)
    return [
        synthesis.cost(),
        *(study(seeds=seeds, compress_seeds=compress_seeds) for study in studies),
        synthesis.width(seeds=10 * seeds, compress_seeds=compress_seeds),
    ]


def teacher_student_paper(*, seeds: int = 10) -> list[Study]:
    """Every study of the teacher-student paper."""
    pairs = [teacher_student.teacher_student(teacher=name, seeds=seeds) for name in ("ru", "qp", "deep")]
    others = (
        teacher_student.perceptron_variants,
        circle.encoding,
        circle.label_flip,
        teacher_student.input_range,
    )
    return [*(replace(study, plain=False) for study in pairs), *(study(seeds=seeds) for study in others)]


STUDIES: dict[str, Callable[..., Study | list[Study]]] = {
    "distillation-paper": distillation_paper,
    "cost": synthesis.cost,
    "distance": synthesis.distance,
    "retargeting": accuracy.retargeting,
    "compression": accuracy.compression,
    "noise": accuracy.noise,
    "width": synthesis.width,
    "teacher-student-paper": teacher_student_paper,
    "teacher-student": teacher_student.teacher_student,
    "variants": teacher_student.perceptron_variants,
    "encoding": circle.encoding,
    "label-flip": circle.label_flip,
    "input-range": teacher_student.input_range,
    "passes": evaluator.passes,
    "expressibility": descriptors.descriptors,
}
