"""Draws speed-ups as an SVG bar chart."""

import math
from xml.sax.saxutils import escape

LABEL_WIDTH = 150
PLOT_WIDTH = 520
ROW_HEIGHT = 16
TOP = 48


def draw_ratios(ratios: dict[str, float]) -> str:
    """One bar for each name, fastest first, from 1 on a logarithmic axis."""
    low = min(math.floor(math.log2(min(ratios.values()))), -1)
    high = max(math.ceil(math.log2(max(ratios.values()))), 1)
    bottom = TOP + ROW_HEIGHT * len(ratios)

    def position(ratio: float) -> float:
        return LABEL_WIDTH + PLOT_WIDTH * (math.log2(ratio) - low) / (high - low)

    def text(x: float, y: float, anchor: str, content: str) -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'

    size = f'width="{LABEL_WIDTH + PLOT_WIDTH + 50}" height="{bottom + 8}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(LABEL_WIDTH, 16, "start", "Speed of Lanewise over the better peer on each kernel"),
    ]
    for power in range(low, high + 1):
        x = position(2**power)
        colour = "#000" if power == 0 else "#ddd"
        parts.append(f'<path d="M{x:.0f} {TOP - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x, TOP - 10, "middle", f"{2**power:g}x"))
    for row, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y = TOP + ROW_HEIGHT * row
        left, right = sorted([position(1), position(ratio)])
        colour = "#2b7bba" if ratio >= 1 else "#d1603d"
        parts.append(f'<path d="M{left:.0f} {y + 2}H{right:.0f}v12H{left:.0f}z" fill="{colour}"/>')
        parts.append(text(LABEL_WIDTH - 8, y + 12, "end", name))
        parts.append(text(right + 4, y + 12, "start", f"{ratio:.2f}"))
    return "\n".join([*parts, "</svg>", ""])
