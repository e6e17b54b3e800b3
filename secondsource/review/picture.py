"""The layout of a few edges: who acts on the left, each edge's label in a row of its own, targets right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_MOST_EDGES = 7
_ROW = 46
_WIDTH, _NODE_WIDTH, _BEND = 520, 146, 34
_NAME_LENGTH, _LABEL_LENGTH = 19, 26


class NamedEdge(NamedTuple):
    source: str
    label: str
    target: str
    detail: str = ""
    exists: bool = True
    """Otherwise it is only claimed."""


class Node(NamedTuple):
    name: str
    shown: str
    x: int
    y: int


class Arrow(NamedTuple):
    edge: NamedEdge
    label: str
    detail: str
    path: str
    y: int


@dataclass(frozen=True)
class Picture:
    nodes: list[Node]
    arrows: list[Arrow]
    height: int
    left_out: int
    width: int = _WIDTH
    node_width: int = _NODE_WIDTH


def picture(edges: Sequence[NamedEdge]) -> Picture | None:
    distinct = list(dict.fromkeys(edges))
    shown = distinct[:_MOST_EDGES]
    if not shown:
        return None
    height, start, end = _ROW * len(shown) + 8, _NODE_WIDTH + 1, _WIDTH - _NODE_WIDTH - 1
    left = _column([edge.source for edge in shown], 1, height)
    right = _column([edge.target for edge in shown], end, height)
    arrows = []
    # In the order of their ends, so that few lines cross.
    for row, edge in enumerate(sorted(shown, key=lambda edge: (left[edge.source].y, right[edge.target].y))):
        y, y0, y1 = _ROW * row + _ROW // 2 + 4, left[edge.source].y, right[edge.target].y
        out, back, tip = start + _BEND // 2, end - _BEND // 2 - 10, end - 2
        path = (
            f"M{start} {y0}C{out} {y0} {out} {y} {start + _BEND} {y}H{end - _BEND - 10}"
            f"C{back} {y} {back} {y1} {end - 10} {y1}H{tip}"
        )
        head = f"M{tip - 6} {y1 - 4}L{tip} {y1}L{tip - 6} {y1 + 4}"
        label = edge.label if edge.exists else f"✕ {edge.label} (claimed)"
        label, detail = (_shortened(each, _LABEL_LENGTH) for each in (label, edge.detail))
        arrows.append(Arrow(edge, label, detail, path + head * edge.exists, y))
    return Picture([*left.values(), *right.values()], arrows, height, len(distinct) - len(shown))


def _column(names: Sequence[str], x: int, height: int) -> dict[str, Node]:
    distinct = list(dict.fromkeys(names))
    step = (height - 8) / len(distinct)
    return {
        name: Node(name, _shortened(name, _NAME_LENGTH), x, round(step * (row + 0.5)) + 4)
        for row, name in enumerate(distinct)
    }


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
