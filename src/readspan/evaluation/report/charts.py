"""Charts of one share against another, as inline SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from readspan.evaluation.report.markup import tag

_LEFT, _TOP, _WIDTH, _HEIGHT = 52, 10, 330, 220
_MOST_POINTS = 200
_MOST_DOTS = 10


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, float]]


def chart(title: str, across: str, up: str, lines: Sequence[Series], *, diagonal: bool) -> Element:
    parts = []
    for share in (0, 0.25, 0.5, 0.75, 1):
        x, y = _at(share, share)
        parts += [
            _polyline([(0, share), (1, share)], "grid"),
            tag("text", f"{share:.0%}", x=x, y=_TOP + _HEIGHT + 16, text_anchor="middle"),
            tag("text", f"{share:.0%}", x=_LEFT - 5, y=y + 4, text_anchor="end"),
        ]
    middle = _at(0.5, 0.5)
    parts += [
        tag("text", across, x=middle[0], y=_TOP + _HEIGHT + 34, text_anchor="middle"),
        tag("text", up, transform=f"translate(12 {middle[1]}) rotate(-90)", text_anchor="middle"),
        *([_polyline([(0, 0), (1, 1)], "grid ideal")] if diagonal else []),
    ]
    legend = []
    for number, line in enumerate(lines):
        style, points = f"series-{number}", line.points
        # Counted from the end, so that the last point is kept.
        parts.append(_polyline(points[:: -(len(points) // _MOST_POINTS + 1)], style))
        for point in points if len(points) <= _MOST_DOTS else ():
            x, y = _at(*point)
            parts.append(tag("circle", cx=x, cy=y, r=3, class_=style))
        legend += [tag("span", line.name, class_=style)] if points else []
    drawing = tag("svg", *parts, viewBox="0 0 400 270", role="img", aria_label=title)
    return tag("figure", tag("h3", title), drawing, tag("figcaption", *legend))


def _at(across: float, up: float) -> tuple[float, float]:
    return round(_LEFT + _WIDTH * across, 1), round(_TOP + _HEIGHT * (1 - up), 1)


def _polyline(points: Sequence[tuple[float, float]], style: str) -> Element:
    places = " ".join("{},{}".format(*_at(*point)) for point in points)
    return tag("polyline", points=places, class_=style)
