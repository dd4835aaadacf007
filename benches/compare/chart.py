"""The report as an SVG chart: a small panel of bars for each program, scaled to its slowest engine."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from engines import ENGINES
from suite import Program, by_group

COLUMNS = 4
MARGIN = 16
PANEL_WIDTH = 220
LONGEST_BAR = 100
LINE = 15
OUR_COLOUR, PEER_COLOUR = "#0b6bcb", "#a9b1ba"


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> None:
    names = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    ElementTree.SubElement(parent, tag, names).text = text


def draw_panel(svg: Element, program: Program, left: int, top: int) -> None:
    add(svg, "text", program.name, x=left, y=top, font_weight="bold")
    slowest = max(result.median or 0 for result in program.results.values())
    label_width = 6 * max(map(len, program.results)) + 8
    for line, (engine, result) in enumerate(program.results.items(), 1):
        x, y = left + label_width, top + line * LINE
        length = max(1, round(LONGEST_BAR * result.median / slowest)) if result.median else 0
        colour = PEER_COLOUR if ENGINES[engine].is_peer else OUR_COLOUR
        add(svg, "text", engine, x=left, y=y)
        add(svg, "rect", x=x, y=y - 10, width=length, height=LINE - 3, fill=colour)
        add(svg, "text", f"{result.median:.3f}" if result.median else "failed", x=x + length + 4, y=y)


def draw(programs: list[Program]) -> str:
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", "font-size": "11"})
    caption = "Median wall seconds; shorter is faster. Aipo's engines are blue."
    add(svg, "title", caption)
    add(svg, "rect", width="100%", height="100%", fill="white")
    y = MARGIN + LINE
    add(svg, "text", caption, x=MARGIN, y=y, font_size=13)
    y += 2 * LINE
    for group, members in by_group(programs).items():
        add(svg, "text", group, x=MARGIN, y=y, font_size=15, font_weight="bold")
        y += LINE + LINE // 2
        for first in range(0, len(members), COLUMNS):
            for column, program in enumerate(members[first : first + COLUMNS]):
                draw_panel(svg, program, MARGIN + column * PANEL_WIDTH, y)
            y += (len(members[first].results) + 2) * LINE
    width = 2 * MARGIN + COLUMNS * PANEL_WIDTH
    svg.attrib.update(width=str(width), height=str(y), viewBox=f"0 0 {width} {y}")
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
