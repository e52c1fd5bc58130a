"""Which symbol a user's name means, given that exporters rewrite names: `x[0]` becomes `_x_0_`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

_LISTED = 8


def match(
    names: Iterable[str], symbols: Iterable[str], renamed: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The symbol of each name that has exactly one, from the strictest reading to the loosest.

    `renamed` holds the name that a symbol was given in the circuit files that qnnc wrote.
    """
    aliases = renamed or {}
    readings: list[tuple[Callable[[str], Hashable], Callable[[str], Hashable]]] = [
        (str, str),
        (str, aliases.get),
        (words, words),
        # Qiskit exports an input that shares a gate's name with a counter: `x` becomes `x_1`.
        (str, lambda symbol: re.sub(r"_\d+$", "", symbol)),
    ]
    names, symbols, found = list(names), list(symbols), dict[str, str]()
    for name_key, symbol_key in readings:
        taken = set(found.values())
        candidates = _grouped((s for s in symbols if s not in taken), symbol_key)
        for key, group in _grouped((n for n in names if n not in found), name_key).items():
            if key and len(group) == len(candidates[key]) == 1:
                found[group[0]] = candidates[key][0]
    return found


def words(name: str) -> tuple[str | int, ...]:
    """A name's runs of letters and of digits, without letter case or punctuation."""
    runs = re.findall(r"\d{1,18}|[^\W\d_]+", unicodedata.normalize("NFKC", name).casefold())
    return tuple(int(run) if run.isdecimal() else run for run in runs)


def indices(name: str) -> tuple[int, ...]:
    """The numbers that end a name: (2, 0) for `w[2][0]` and for `w_2_0`."""
    found: list[int] = []
    for word in reversed(words(name)):
        if not isinstance(word, int):
            break
        found.insert(0, word)
    return tuple(found)


def families(symbols: Iterable[str]) -> dict[Hashable, list[str]]:
    """Symbols that differ only in their final numbers, in index order, keyed by the words before."""
    return _grouped(sorted(symbols, key=indices), lambda s: words(s)[: -len(indices(s)) or None])


def listed(names: Sequence[object]) -> str:
    """Names for a message, cut short if there are many."""
    shown = ", ".join(str(name)[:60] for name in names[:_LISTED]) or "none"
    return shown + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")


def _grouped(names: Iterable[str], key: Callable[[str], Hashable]) -> dict[Hashable, list[str]]:
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups
