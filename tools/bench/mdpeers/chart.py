"""The results as an SVG bar chart.

It paints its own background, since an image cannot know the colour of the page that shows it.
"""

from collections.abc import Iterator
from xml.sax.saxutils import escape

from mdpeers.cases import CASES
from mdpeers.results import CODES, Results, System
from mdpeers.table import conditions, speed_text

WIDTH, MARGIN = 860, 20
CODE_END, BARS_START, LONGEST_BAR = 370, 380, 410
HEADER, BAR, PITCH, GAP, FOOTER = 70, 15, 19, 16, 44
INK, FAINT_INK, PAPER, RULE = "#1f2328", "#59636e", "#ffffff", "#d1d9e0"
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = dict(zip(CODES, ("#56b4e9", "#0072b2", "#e69f00", "#009e73", "#cc79a7"), strict=True))


def text(x: float, y: float, content: str, style: str = "", ink: str = INK) -> str:
    return f'<text x="{x:.1f}" y="{y}" fill="{ink}" {style}>{escape(content)}</text>'


def group_height(system: System) -> int:
    return PITCH * max(2, len(system["rows"])) + GAP  # its label has two lines


def group(name: str, system: System, top: int) -> Iterator[str]:
    """Speeds span a factor of 50 or more, so each case has its own scale, from zero."""
    trials = {code: system["rows"][code]["best"] for code in CODES if code in system["rows"]}
    full = max((trial.get("ns_per_day", 0) for trial in trials.values()), default=0)
    yield f'<path d="M{MARGIN} {top - GAP // 2 - 2}H{WIDTH - MARGIN}" stroke="{RULE}"/>'
    yield text(
        MARGIN, top + 12, f"{CASES[name].title}, {system['atoms']:,} atoms", 'font-weight="bold"'
    )
    yield text(MARGIN, top + 12 + PITCH, CASES[name].protocol.title, ink=FAINT_INK)
    for place, (code, trial) in enumerate(trials.items()):
        y = top + place * PITCH
        length = LONGEST_BAR * trial.get("ns_per_day", 0) / (full or 1)
        size = f'width="{length:.1f}" height="{BAR}"'
        yield text(CODE_END, y + 12, code, 'text-anchor="end"')
        yield f'<rect x="{BARS_START}" y="{y}" {size} fill="{COLOURS[code]}"/>'
        yield text(BARS_START + length + 6, y + 12, speed_text(trial))


def svg(results: Results) -> str:
    title = "Molecular dynamics, in ns/day"
    parts = [
        text(MARGIN, 30, title, 'font-size="16" font-weight="bold"'),
        text(MARGIN, 49, "Longer is faster. Each case has its own scale.", ink=FAINT_INK),
    ]
    top = HEADER
    for name, system in results["systems"].items():
        parts += group(name, system, top)
        top += group_height(system)
    for place, line in enumerate(conditions(results)):
        parts.append(text(MARGIN, top + 10 + 16 * place, line, 'font-size="11"', FAINT_INK))
    height = top + FOOTER
    frame = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" role="img"',
        f'  viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">',
        f"<title>{title}</title>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="{PAPER}"/>',
    ]
    return "\n".join([*frame, *parts, "</svg>", ""])
