"""A report's content as JSON on standard input, to its PDF on standard output."""

import json
import sys
from pathlib import Path
from typing import Any

import typst
import vl_convert

from labsys.reports import REFUSED

TEMPLATE = Path(__file__).with_name("report.typ")
CHART_WIDTH = 660
CHART_FONT = "Libertinus Serif"
# Pasted from Word, bullets arrive as private characters of its Symbol and Wingdings fonts.
WORD_BULLETS = str.maketrans("\uf0b7\uf0a7\uf0d8\uf076\uf0fc", "•▪➢❖✓")


def pdf_of(document: dict[str, Any]) -> bytes:
    """The template reads everything as data, so nobody's text can become markup."""
    for chapter in document["chapters"]:
        for section in chapter["sections"]:
            section["charts"] = [
                {"caption": one["description"], "svg": _svg(one)} for one in section["charts"]
            ]
    # The archival format refuses a character that no font has, where a plain PDF would print a box.
    data = json.dumps(document, ensure_ascii=False).translate(WORD_BULLETS)
    return typst.compile(TEMPLATE, sys_inputs={"report": data}, pdf_standards=["a-2b"])


def _svg(spec: dict[str, Any]) -> str:
    on_paper = spec | {"width": CHART_WIDTH, "config": spec["config"] | {"font": CHART_FONT}}
    return vl_convert.vegalite_to_svg(on_paper, allowed_base_urls=[])


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(pdf_of(json.load(sys.stdin)))
    except typst.TypstError as error:
        sys.stderr.buffer.write(error.message.encode())
        sys.exit(REFUSED)
