"""One example's alignment as a picture: its words along the top, and its facts down the side."""

import re
from xml.etree import ElementTree

from mrctl_jax.plan.annotation import Annotation

_CELL, _LETTER = 22, 7  # pixels
_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def draw(text: str, labels: Annotation) -> str:
    """An SVG document. A cell is dark where a word carries a fact."""
    words = list(re.finditer(r"\S+", text))
    names = [f"{n}. {m.fact}" for n, m in enumerate(labels.mentions, 1)]
    names += [f"not found: {fact}" for fact in labels.missing]
    left = _CELL + _LETTER * max(map(len, names), default=0)
    top = _CELL + _LETTER * max((len(word[0]) for word in words), default=0)
    size = {"width": left + _CELL * (len(words) + 3), "height": top + _CELL * (len(names) + 1)}
    svg = ElementTree.Element(
        "svg", xmlns="http://www.w3.org/2000/svg", style="font: 12px sans-serif"
    )
    svg.attrib |= {name: str(value) for name, value in size.items()}

    def add(tag: str, content: str = "", /, **attributes: object) -> None:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        ElementTree.SubElement(svg, tag, named).text = _NOT_XML.sub(" ", content)

    add("rect", fill="white", **size)
    for column, word in enumerate(words):
        add(
            "text",
            word[0],
            transform=f"translate({left + _CELL * column + 12} {top - 6}) rotate(-60)",
        )
    for row, name in enumerate(names):
        add("text", name, x=left - 8, y=top + _CELL * row + 15, text_anchor="end")
        for column, word in enumerate(words):
            said = any(
                m.start < word.end() and word.start() < m.end
                for m in labels.mentions[row : row + 1]
            )
            place = {"x": left + _CELL * column, "y": top + _CELL * row}
            add(
                "rect",
                width=_CELL - 2,
                height=_CELL - 2,
                fill="#1d4e89" if said else "#eef1f5",
                **place,
            )
    return ElementTree.tostring(svg, "unicode")
