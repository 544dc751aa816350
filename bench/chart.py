"""A bar chart of ratios, as SVG."""

from html import escape

LEFT, TOP, ROW, WIDTH = 200, 56, 28, 690


def bar_chart(title: str, ratios: dict[str, float]) -> str:
    """One bar for each ratio, and a line at 1."""
    scale = (WIDTH - LEFT - 60) / max(1.0, *ratios.values())
    bottom, one = TOP + ROW * len(ratios), LEFT + scale
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" role="img"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="16" y="28" font-size="15" font-weight="bold">{escape(title)}</text>',
    ]
    for index, (name, ratio) in enumerate(ratios.items()):
        y = TOP + ROW * index
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 14}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{ratio * scale:.0f}" height="19" fill="#2f6f9f"/>',
            f'<text x="{LEFT + 8}" y="{y + 14}" fill="#fff">{ratio:.2f}</text>',
        ]
    parts += [
        f'<path d="M{one:.0f} {TOP - 8}V{bottom}" stroke="#222" stroke-dasharray="4 3"/>',
        f'<text x="{one:.0f}" y="{bottom + 17}" text-anchor="middle">the peer; shorter is cheaper</text>',
        "</svg>\n",
    ]
    return "\n".join(parts)
