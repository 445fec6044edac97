"""Draws docs/pictures/performance.svg from the rows of docs/performance.md that have an aim."""

import dataclasses
import math
import pathlib
import re
from xml.sax.saxutils import escape

DOCS = pathlib.Path(__file__).resolve().parent.parent / "docs"
ROW = re.compile(r"\| (`.+?) \| ([\d./ ]+) \| ([\d.]+|none) \| ([\d.]+) \|")
LEFT, WIDTH, TOP, ROW_HEIGHT = 230, 560, 56, 20
LEAST, MOST = 0.125, 80
AT_AIM, SHORT = "#1a7f5a", "#c26a00"


@dataclasses.dataclass
class Row:
    name: str
    ratios: list[float]
    floor: float
    aim: float


def read_rows(text: str) -> list[Row]:
    rows = []
    for name, ratios, floor, aim in ROW.findall(text):
        values = [float(part) for part in ratios.split("/")]
        rows.append(Row(name.replace("`", ""), values, 1 if floor == "none" else float(floor), float(aim)))
    return rows


def x_of(ratio: float) -> int:
    return round(LEFT + WIDTH * math.log(ratio / LEAST) / math.log(MOST / LEAST))


def label(x: int, y: int, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{escape(text)}</text>'


def band(begin: int, end: int, y: int) -> str:
    return f'<rect x="{begin}" y="{y - 5}" width="{end - begin}" height="10" fill="#d4dae0"/>'


def dot(x: int, y: int, color: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4.5" fill="{color}" stroke="white"/>'


def draw(rows: list[Row]) -> str:
    bottom = TOP + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 10}" height="{bottom + 30}" '
        'font-family="sans-serif" font-size="12" fill="#24292f">',
        '<rect width="100%" height="100%" fill="white"/>',
        band(LEFT, LEFT + 40, 20) + label(LEFT + 48, 20, "from floor, or 1, to aim", "start"),
        dot(LEFT + 220, 20, AT_AIM) + label(LEFT + 230, 20, "at its aim", "start"),
        dot(LEFT + 320, 20, SHORT) + label(LEFT + 330, 20, "short of it", "start"),
    ]
    for ratio in (0.2, 0.5, 1, 2, 5, 10, 20, 50):
        color = "#57606a" if ratio == 1 else "#eaeef2"
        parts.append(f'<path d="M{x_of(ratio)} {TOP - 12}V{bottom}" stroke="{color}"/>')
        parts.append(label(x_of(ratio), bottom + 12, f"{ratio}x", "middle"))
    for index, row in enumerate(rows):
        y = TOP + ROW_HEIGHT * index
        dots = "".join(dot(x_of(ratio), y, AT_AIM if ratio >= row.aim else SHORT) for ratio in row.ratios)
        parts.append(label(LEFT - 8, y, row.name, "end") + band(x_of(row.floor), x_of(row.aim), y) + dots)
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    rows = read_rows((DOCS / "performance.md").read_text(encoding="utf-8"))
    (DOCS / "pictures" / "performance.svg").write_text(draw(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
