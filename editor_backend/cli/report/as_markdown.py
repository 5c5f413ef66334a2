"""A report as Markdown, for a pull request. A name makes no markup, link or mention there."""

import html
import re
from collections.abc import Iterator

from editor_backend.cli.change_text import Item
from editor_backend.cli.report.blocks import (
    SIGNATURE,
    Block,
    Heading,
    Items,
    Paragraph,
    Pictures,
    Table,
)
from editor_backend.cli.terminal import inert

_MARKUP = re.compile(r"[\\`*_\[\]|~$]|^[#=]|^[+-](?!\d)|#$")
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")
# GitHub and GitLab link these even when they are escaped, but not across a space of no width.
_LINKED = re.compile(r"(?<=@)|(?<=:)(?=//)|(?<=www)(?=\.)", re.I)


def as_markdown(blocks: list[Block]) -> str:
    return "\n\n".join([*("\n".join(_lines(block)) for block in blocks), SIGNATURE]) + "\n"


def _text(text: str) -> str:
    escaped = _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", inert(text).strip()))
    return _LINKED.sub("&#8203;", html.escape(escaped.replace(" -> ", " → "), quote=False))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(level, text):
            yield f"{'#' * level} {_text(text)}"
        case Paragraph(text, tone):
            yield _text(text) if tone == "note" else f"**{_text(text)}**"
        case Items(items):
            yield from _list(items)
        case Table([names, *rows]):
            yield _row([*map(_text, names)])
            yield _row(["---", *["--:"] * (len(names) - 1)])
            yield from (_row([*map(_text, row)]) for row in rows)
        case Pictures(files):
            yield _row(list(files))
            yield _row(["---"] * len(files))
            yield _row([f"![{caption}]({file})" for caption, file in files.items()])


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _list(items: list[Item], indent: str = "") -> Iterator[str]:
    for item in items:
        if item.is_folded:
            # Markdown isn't read inside a summary, so its text is escaped as HTML.
            summary = _LINKED.sub("&#8203;", html.escape(inert(item.text), quote=False))
            yield from (f"{indent}- <details><summary>{summary}</summary>", "")
            yield from _list(item.below, indent + "  ")
            yield from ("", f"{indent}  </details>")
        else:
            yield f"{indent}- {_text(item.text)}"
            yield from _list(item.below, indent + "  ")
