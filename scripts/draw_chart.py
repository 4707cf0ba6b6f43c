#!/usr/bin/env python3
"""Prints the README's chart, from the table of GEMM means in docs/performance.md.

scripts/draw_chart.py > docs/gemm.svg
"""

import itertools
from pathlib import Path

COLOURS = {"CUDA": "#2a6fb0", "OpenCL": "#e0912f"}
TITLE = "H200, untuned sizes: cuBLASLt 13.1's device time over Temper's. Higher is faster."
WIDTH, HEIGHT = 640, 270
LEFT, FLOOR = 44, 236
PIXELS_PER_RATIO = 100
BAR_WIDTH = 30

Row = tuple[str, list[tuple[float, float]]]
"""A type, with the mean and the lowest ratio of each back end."""


def read_rows(manual: str) -> list[Row]:
    header = "| Type | CUDA mean | Lowest | OpenCL mean | Lowest |"
    lines = manual[manual.index(header) :].splitlines()[2:]
    rows: list[Row] = []
    for line in itertools.takewhile(bool, lines):
        name, *cells = (cell.strip(" *`") for cell in line.split("|")[1:6])
        if all(cells):
            ratios = [float(cell) for cell in cells]
            label = name.replace("`", "").removesuffix(".csv")
            rows.append((label, list(zip(ratios[::2], ratios[1::2], strict=True))))
    return rows


def level_of(ratio: float) -> float:
    return FLOOR - ratio * PIXELS_PER_RATIO


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{colour}"/>'


def draw(rows: list[Row]) -> str:
    shapes = [
        box(0, 0, WIDTH, HEIGHT, "white"),
        text(LEFT, 20, TITLE, "start"),
    ]
    for i, (backend, colour) in enumerate(COLOURS.items()):
        x: float = LEFT + 170 * i
        shapes += [box(x, 30, 11, 11, colour), text(x + 16, 40, f"{backend}, mean", "start")]
    shapes += [
        box(LEFT + 340, 35, 11, 2, "black"),
        text(LEFT + 356, 40, "The worst problem", "start"),
    ]
    for ratio in (0, 0.5, 1, 1.5):
        shapes.append(box(LEFT, level_of(ratio), WIDTH, 1, "#555" if ratio == 1 else "#ddd"))
        shapes.append(text(LEFT - 8, level_of(ratio) + 4, f"{ratio:.1f}", "end"))

    for i, (name, ratios) in enumerate(rows):
        middle = LEFT + (i + 0.5) * (WIDTH - LEFT) / len(rows)
        shapes.append(text(middle, FLOOR + 18, name))
        for side, ((mean, lowest), colour) in enumerate(zip(ratios, COLOURS.values(), strict=True)):
            x = middle + (side - 1) * BAR_WIDTH
            shapes += [
                box(x + 1, level_of(mean), BAR_WIDTH - 2, FLOOR - level_of(mean), colour),
                box(x + 8, level_of(lowest) - 1, BAR_WIDTH - 16, 2, "black"),
                text(x + BAR_WIDTH / 2, level_of(mean) - 4, f"{mean:.2f}"),
            ]

    frame = f'width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>"])


if __name__ == "__main__":
    print(draw(read_rows((Path(__file__).parents[1] / "docs/performance.md").read_text("utf-8"))))
