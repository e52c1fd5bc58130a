"""Users' labels as positions among a head's classes, or as a numeric target."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from qnnc.errors import InputError
from qnnc.formats.matching import listed
from qnnc.formats.tables import MISSING, Column, is_number
from qnnc.model import Head

Label: TypeAlias = str | int | float


def label_values(column: Column) -> np.ndarray:
    """Floats if every label is a number, and text otherwise."""
    if column.floats() is not None:
        return column.numbers()
    texts = np.array(["" if cell is None else str(cell).strip() for cell in column.cells], dtype=object)
    for text in dict.fromkeys(texts):
        if not text or MISSING.fullmatch(text):
            row = int(np.argmax(texts == text))
            raise InputError(f"{column.describe(row)}, which is no label; fill it in or remove the row")
    if any(isinstance(_plain(text), float) for text in set(texts)):
        return column.numbers()  # a numeric target with a stray word in it
    return texts


def distinct_labels(columns: Sequence[np.ndarray]) -> tuple[Label, ...]:
    """The labels that occur, in sorted order, as scikit-learn numbers classes."""
    found = {_plain(value) for values in columns for value in set(values.tolist())}
    return tuple(sorted(found, key=lambda label: (isinstance(label, str), label)))


def with_classes(head: Head, labels: tuple[Label, ...]) -> Head:
    """The head, with `classes` set if its rows stand for labels other than 0, 1, ..."""
    if head.classes is not None or not labels:
        return head
    is_text = any(isinstance(label, str) for label in labels)
    if len({str(label).casefold() for label in labels}) < len(labels):
        raise InputError(
            f"some labels differ only in letter case ({listed(labels)}); "
            'spell each class one way, or list the classes in the head file as "classes": [...]'
        )
    if not head.is_classifier:
        if labels in ((0, 1), (-1, 1)) or (is_text and len(labels) == 2):
            return replace(head, classes=labels)
        if not is_text:
            return head
    elif set(labels) <= set(range(head.class_count)):
        return head
    elif len(labels) == head.class_count:
        return replace(head, classes=labels)
    raise InputError(
        f"the {len(labels)} labels ({listed(labels)}) do not map onto the head's {head.class_count} classes; "
        'correct them, or list the classes in the head file in the order of its rows, as "classes": [...]'
    )


def encode(values: np.ndarray, head: Head | None, labels: tuple[Label, ...]) -> np.ndarray:
    """Class positions for a classifier, else floats. With no head, text labels are numbered in order."""
    if head is not None and head.is_classifier:
        return _positions(values, head.labels)
    return _positions(values, labels) if any(isinstance(label, str) for label in labels) else values


def _positions(values: np.ndarray, classes: tuple[Label, ...]) -> np.ndarray:
    exact = {_plain(name): k for k, name in enumerate(classes)}
    folded = {str(name).strip().casefold(): k for k, name in enumerate(classes)}
    position = {}
    for value in dict.fromkeys(values.tolist()):
        label = _plain(value)
        if label in exact:
            position[value] = exact[label]
        elif len(folded) == len(classes) and str(label).casefold() in folded:
            position[value] = folded[str(label).casefold()]
        else:
            raise InputError(
                f"the label {label!r} is not among the head's classes ({listed(classes)}); "
                "correct the label or the head's list"
            )
    return np.array([position[value] for value in values.tolist()], dtype=int)


def _plain(label: Label) -> Label:
    """One value for 1, 1.0 and "1"."""
    if isinstance(label, str) and not (is_number(label) and np.isfinite(float(label))):
        return unicodedata.normalize("NFC", label)
    return int(float(label)) if float(label).is_integer() else float(label)
