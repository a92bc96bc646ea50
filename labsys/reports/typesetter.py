"""A program that reads a report's content as JSON from stdin, and writes its PDF to stdout."""

import json
import sys
import unicodedata
from pathlib import Path
from typing import Any

import typst
import vl_convert

from labsys.reports import REFUSED

TEMPLATES = Path(__file__).with_name("templates")
CHART_WIDTH = 660
CHART_FONT = "Libertinus Serif"
# Pasted from Word, bullets arrive as private characters of its Symbol and Wingdings fonts.
WORD_BULLETS = str.maketrans("\uf0b7\uf0a7\uf0d8\uf076\uf0fc", "•▪➢❖✓")
WORD_SYMBOLS = range(0xF020, 0xF100)


def pdf_of(document: dict[str, Any]) -> bytes:
    """The template reads everything as data, so nobody's text can become markup."""
    for chapter in document["chapters"]:
        for section in chapter["sections"]:
            section["charts"] = [
                {"caption": one["description"], "svg": _svg(one)} for one in section["charts"]
            ]
    data = json.dumps(document, ensure_ascii=False).translate(WORD_BULLETS)
    try:
        return _compile(document["template"], data)
    except typst.TypstError:
        # The reason for a void cannot be edited, so an emoji in it must not bar its set from every report.
        worded = data.translate({ord(one): _in_words(one) for one in set(data)})
        return _compile(document["template"], worded)


def _compile(template: str, data: str) -> bytes:
    """The archival format refuses a character that no font has, where a plain PDF would print a box."""
    return typst.compile(str(TEMPLATES / template), sys_inputs={"report": data}, pdf_standards=["a-2b"])


def _in_words(character: str) -> str:
    """A symbol that no font has is printed by its name. A letter is not: it needs its font."""
    if unicodedata.category(character) in ("So", "Sk") or ord(character) in WORD_SYMBOLS:
        try:
            _compile("words.typ", json.dumps({"words": character}))
        except typst.TypstError:
            return f"[{unicodedata.name(character, 'symbol').lower()}]"
    return character


def _svg(spec: dict[str, Any]) -> str:
    on_paper = spec | {"width": CHART_WIDTH, "config": spec["config"] | {"font": CHART_FONT}}
    return vl_convert.vegalite_to_svg(on_paper, allowed_base_urls=[])


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(pdf_of(json.load(sys.stdin)))
    except typst.TypstError as error:
        sys.stderr.buffer.write(error.message.encode())
        sys.exit(REFUSED)
