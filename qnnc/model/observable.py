"""Real sums of Pauli products, and their text form."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from qnnc.errors import InputError

Pauli = tuple[tuple[int, str], ...]
"""A product as (index, "X" | "Y" | "Z") pairs in rising index order. The empty product is 1."""

_SIGN = re.compile(r"(?<![\d.][eE])([+-])")
_FACTOR = re.compile(r"([XYZI])(\d{1,9})|((?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)")


@dataclass(frozen=True)
class Observable:
    """The sum of coefficient * product over `terms`."""

    terms: tuple[tuple[float, Pauli], ...]

    @classmethod
    def z(cls, *indices: int) -> Observable:
        """The product of Z on `indices`."""
        return cls(((1.0, tuple((k, "Z") for k in sorted(indices))),))

    @classmethod
    def parse(cls, text: str) -> Observable:
        """Read a sum such as `0.25 + 0.5*Z0 - X0*Y1`."""
        pieces = _SIGN.split(text.strip() if text.strip()[:1] in ("+", "-") else "+" + text)[1:]
        try:
            return cls(tuple(_term(sign, body) for sign, body in zip(pieces[::2], pieces[1::2], strict=True)))
        except ValueError as cause:
            raise InputError(
                f"cannot read the observable {text!r}: {cause}; write it like '0.5*Z0 - X0*Y1 + 1'"
            ) from None

    @property
    def indices(self) -> set[int]:
        return {k for _, product in self.terms for k, _ in product}

    @property
    def is_diagonal(self) -> bool:
        """Whether it holds no X or Y, so that measured bits give it directly."""
        return all(letter == "Z" for _, product in self.terms for _, letter in product)

    def __str__(self) -> str:
        text = ""
        for coefficient, product in self.terms:
            factors = [f"{letter}{k}" for k, letter in product]
            if abs(coefficient) != 1 or not factors:
                factors.insert(0, repr(abs(float(coefficient))))
            text += (" - " if coefficient < 0 else " + ") + "*".join(factors)
        return text[3:] if text.startswith(" +") else "-" + text[3:]


def measurement_groups(observables: Iterable[Observable]) -> list[dict[int, str]]:
    """Measurement bases (index to letter) such that every product can be read in at least one."""
    groups: list[dict[int, str]] = []
    for observable in observables:
        for _, product in observable.terms:
            group = next((g for g in groups if all(g.get(k, p) == p for k, p in product)), None)
            if group is None:
                groups.append(group := {})
            group.update(product)
    return groups or [{}]


def group_of(product: Pauli, groups: list[dict[int, str]]) -> int:
    """The first of `groups` in which `product` can be read."""
    return next(g for g, basis in enumerate(groups) if all(basis.get(k) == p for k, p in product))


def _term(sign: str, body: str) -> tuple[float, Pauli]:
    coefficient, letters = -1.0 if sign == "-" else 1.0, dict[int, str]()
    for word in re.split(r"\s*[*@]\s*|\s+", body.strip().upper()):
        match = _FACTOR.fullmatch(word)
        if match is None:
            raise ValueError(f"{word!r} is neither a number nor a Pauli letter with an index")
        if match[3]:
            coefficient *= float(match[3])
        elif int(match[2]) in letters:
            raise ValueError(f"index {match[2]} appears twice in one product")
        else:
            letters[int(match[2])] = match[1]
    if not math.isfinite(coefficient):
        raise ValueError("a coefficient is not finite")
    return coefficient, tuple((k, p) for k, p in sorted(letters.items()) if p != "I")
