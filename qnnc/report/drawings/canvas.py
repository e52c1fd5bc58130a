"""Shapes in pixels. Each has a `kind`, its class in the style sheet."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Shape(NamedTuple):
    """`text` is the content of a text element, and the tooltip of any other."""

    tag: str
    attributes: dict[str, str]
    text: str


@dataclass
class Canvas:
    width: float
    height: float
    caption: str = ""
    shapes: list[Shape] = field(default_factory=list)

    def line(self, kind: str, *points: tuple[float, float]) -> None:
        self._add("polyline", kind, "", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points))

    def circle(self, kind: str, x: float, y: float, radius: float, tip: str = "") -> None:
        self._add("circle", kind, tip, cx=x, cy=y, r=radius)

    def box(self, kind: str, x: float, y: float, width: float, height: float, tip: str = "") -> None:
        """Centred on (x, y)."""
        self._add("rect", kind, tip, x=x - width / 2, y=y - height / 2, width=width, height=height, rx=3)

    def text(self, kind: str, x: float, y: float, text: str) -> None:
        self._add("text", kind, text, x=x, y=y)

    def _add(self, tag: str, kind: str, text: str, **values: float | str) -> None:
        attributes = {name: v if isinstance(v, str) else f"{v:.1f}" for name, v in values.items()}
        self.shapes.append(Shape(tag, {"class": kind, **attributes}, text))
