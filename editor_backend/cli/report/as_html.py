"""A report as one HTML file, which holds its pictures, runs no script and fetches nothing."""

import base64
import html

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

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Scene changes</title>
<style>
:root { color-scheme: light dark; --line: #8884; --muted: light-dark(#59636e, #9ba2b0);
  --good: light-dark(#1a7f37, #6fcf8f); --warn: light-dark(#9a6700, #eab664);
  --bad: light-dark(#cf222e, #f58489); }
body { max-width: 1100px; margin: 32px auto 64px; padding: 0 20px; overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 26px; }
h2 { margin: 36px 0 0; padding-top: 20px; border-top: 1px solid var(--line); font-size: 19px; }
h3 { margin: 20px 0 6px; font-size: 15px; }
p { margin: 12px 0; }
p.note { margin: 2px 0 12px; color: var(--muted); font-size: 14px; }
p:not(.note) { padding: 10px 14px; border-radius: 6px; color: var(--tone); font-weight: 600;
  background: color-mix(in srgb, var(--tone) 11%, transparent); }
.good, .added { --tone: var(--good); }
.warn, .changed { --tone: var(--warn); }
.bad, .removed { --tone: var(--bad); }
ul { margin: 4px 0; padding-left: 20px; }
li { margin: 2px 0; }
li::marker { color: var(--tone); }
li.value { color: var(--muted); font-size: 13px; list-style: none; }
summary { cursor: pointer; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 0 5px 28px; border-bottom: 1px solid var(--line); text-align: right; }
th { color: var(--muted); font-weight: 500; }
tr > :first-child { padding-left: 0; text-align: left; }
.pictures { display: flex; flex-wrap: wrap; gap: 12px; margin: 12px 0; }
figure { flex: 1 1 320px; max-width: 720px; margin: 0; }
figcaption { margin-bottom: 4px; font-size: 14px; font-weight: 500; }
img { display: block; width: 100%; border-radius: 6px; }
</style>"""


def as_html(blocks: list[Block], images: dict[str, bytes]) -> str:
    return "\n".join([_HEAD, *(_block(block, images) for block in blocks), SIGNATURE, "</html>\n"])


def _text(text: str) -> str:
    return html.escape(inert(text), quote=False)


def _block(block: Block, images: dict[str, bytes]) -> str:
    match block:
        case Heading(level, text):
            return f"<h{level}>{_text(text)}</h{level}>"
        case Paragraph(text, tone):
            return f'<p class="{tone}">{_text(text)}</p>'
        case Items(items):
            return _list(items)
        case Table(rows):
            lines = [_row(row, "td" if number else "th") for number, row in enumerate(rows)]
            return f"<table>{''.join(lines)}</table>"
        case Pictures(files):
            figures = (_figure(caption, images[file]) for caption, file in files.items())
            return f'<div class="pictures">{"".join(figures)}</div>'


def _row(cells: tuple[str, ...], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{_text(cell)}</{tag}>' for cell in cells)}</tr>\n"


def _figure(caption: str, image: bytes) -> str:
    source = f"data:image/png;base64,{base64.b64encode(image).decode()}"
    return (
        f'<figure><figcaption>{caption}</figcaption><img alt="{caption}" src="{source}"></figure>'
    )


def _list(items: list[Item]) -> str:
    return f"<ul>{''.join(map(_item, items))}</ul>" if items else ""


def _item(item: Item) -> str:
    text = _text(item.text if item.change else item.text.replace(" -> ", " → "))
    below = _list(item.below)
    inner = (
        f"<details><summary>{text}</summary>{below}</details>" if item.is_folded else text + below
    )
    return f'<li class="{item.change or "value"}">{inner}</li>\n'
