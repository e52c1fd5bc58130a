"""What the inputs are called in each format."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence

_ELEMENT = re.compile(r"(.+)\[(0|[1-9][0-9]{0,4})\]")
_QASM_RESERVED = re.compile(
    "OPENQASM|include|defcalgrammar|def|cal|defcal|gate|extern|box|let|break|continue|if|else|end|return|for"
    "|while|in|switch|case|default|nop|pragma|input|output|const|readonly|mutable|qreg|qubit|creg|bool|bit"
    "|int|uint|float|angle|complex|array|void|duration|stretch|gphase|inv|pow|ctrl|negctrl|durationof|delay"
    "|reset|measure|barrier|im|true|false|pi|π|tau|τ|euler|ℇ|sizeof|real|imag|popcount|rotl|rotr"
    "|sin|cos|tan|arcsin|arccos|arctan|exp|log|sqrt|floor|ceiling|mod"
    "|U|CX|p|x|y|z|h|s|sdg|t|tdg|sx|rx|ry|rz|cx|cy|cz|cp|crx|cry|crz|ch|swap|ccx|cswap|cu|phase|cphase|id"
    "|u1|u2|u3|ecr|iswap|sqrt_iswap|syc"
)
# Quil's keywords and gates are all in capitals; its constants and functions are read in any case.
_QUIL_RESERVED = re.compile(r"[A-Z-]{2,}|ro|mut|(?i:i|pi|sin|cos|sqrt|exp|cis|inf|infinity|nan)")
QUIL_NAME = r"[A-Za-z_](?:[A-Za-z0-9_-]*[A-Za-z0-9_])?"


def safe_names(inputs: Sequence[str], format: str) -> dict[str, str]:
    """Each input's name in a file of `format`: "qasm", "qpy", "cirq" or "quil".

    Either every input keeps its name, or all are numbered so that text order is feature order.
    """
    if _ALLOWS[format](inputs):
        return {name: name for name in inputs}
    digits, old = len(str(len(inputs) - 1)), set(inputs)
    for prefix in ("x" + "_" * length for length in itertools.count()):
        names = {name: f"{prefix}{k:0{digits}}" for k, name in enumerate(inputs)}
        # Handing one input's old name to another would let binding by name go wrong unnoticed.
        if all(new == name or new not in old for name, new in names.items()):
            break
    return names


def split_element(name: str) -> tuple[str, int | None]:
    """("x", 3) for "x[3]", and (name, None) for a name that is not a vector's element."""
    match = _ELEMENT.fullmatch(name)
    return (match[1], int(match[2])) if match else (name, None)


def numeric_order(name: str) -> list[tuple[str, int, str]]:
    """A sort key that puts x2 before x10."""
    return [(text, len(n.lstrip("0")), n.lstrip("0")) for text, n in re.findall(r"(\D*)(\d*)", name)]


def _qasm_allows(inputs: Sequence[str]) -> bool:
    return all(_is_qasm_identifier(name) and not _QASM_RESERVED.fullmatch(name) for name in inputs)


def _is_qasm_identifier(name: str) -> bool:
    letters = (c == "_" or c in "0123456789" or unicodedata.category(c)[0] == "L" for c in name)
    return name.isidentifier() and all(letters)


def _qpy_allows(inputs: Sequence[str]) -> bool:
    """QPY takes any name but stores no order: Qiskit sorts by name, and binds arrays in that order."""
    keys = [(stem, -1 if index is None else index) for stem, index in map(split_element, inputs)]
    return keys == sorted(keys)


def _quil_allows(inputs: Sequence[str]) -> bool:
    """Each memory region must be a scalar or a whole vector in order, for DECLARE to keep the order."""
    regions = [
        (stem, [index for _, index in elements])
        for stem, elements in itertools.groupby(map(split_element, inputs), key=lambda pair: pair[0])
    ]
    return len(dict(regions)) == len(regions) and all(
        re.fullmatch(QUIL_NAME, stem)
        and not _QUIL_RESERVED.fullmatch(stem)
        and indices in ([None], list(range(len(indices))))
        for stem, indices in regions
    )


_ALLOWS: dict[str, Callable[[Sequence[str]], bool]] = {
    "qasm": _qasm_allows,
    "qpy": _qpy_allows,
    "cirq": lambda inputs: True,
    "quil": _quil_allows,
}
