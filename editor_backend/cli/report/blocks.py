"""What a report says, in order, as blocks of plain text that Markdown and HTML each spell."""

from collections.abc import Iterator
from typing import NamedTuple

from editor_backend.cli.change_text import Item, figure_cells, file_heading, items_of
from editor_backend.cli.terminal import counted
from editor_backend.contract.base import Json

# It marks a file as a report, which the next one may replace.
SIGNATURE = "<!-- Written by editor-backend report -->"
_MOST_ITEMS = 200
_CAPTIONS = {
    "before": "Before",
    "after": "After",
    "changes": "Added in green, removed in red, changed in amber",
}


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    """`tone` is "good", "warn", "bad" or "note"."""

    text: str
    tone: str


class Items(NamedTuple):
    items: list[Item]


class Table(NamedTuple):
    """The first row names the columns."""

    rows: list[tuple[str, ...]]


class Pictures(NamedTuple):
    """Side by side: each file's name by its caption."""

    files: dict[str, str]


Block = Heading | Paragraph | Items | Table | Pictures


def verdict_of(found: Json) -> str:
    files = found["documents"]
    if not files:
        return "No changes to scenes, prefabs or assets."
    new = [problem["severity"] for file in files for problem in file["newProblems"]]
    parts = ["No new problems"]
    if new:
        errors = counted(new.count("error"), "error") if "error" in new else "no errors"
        parts = [f"{counted(len(new), 'new problem')} ({errors})"]
    if mended := sum(len(file["mendedProblems"]) for file in files):
        parts.append(f"{counted(mended, 'problem')} mended")
    changed = sum(file["status"] != "unchanged" for file in files)
    return f"Changes in {counted(changed, 'file')}. {', '.join(parts)}."


def blocks_of(found: Json) -> Iterator[Block]:
    before, after = (_version(found[side]) for side in ("before", "after"))
    yield Heading(1, "Scene changes")
    yield Paragraph(f"From {before} to {after}", "note")
    has_advice = any(file["newProblems"] for file in found["documents"])
    yield Paragraph(
        verdict_of(found), "bad" if not found["ok"] else "warn" if has_advice else "good"
    )
    yield from (Paragraph(warning, "warn") for warning in found["warnings"])
    others = []
    for file in found["documents"]:
        if file["type"] in ("scene", "prefab") or file["newProblems"] or file["mendedProblems"]:
            yield from _document(file)
        else:
            text, values = f"{file['path']}: {file_heading(file)}", _shortened(items_of(file))
            change = {"added": "added", "deleted": "removed"}.get(file["status"], "changed")
            others.append(Item(text, change, values, is_folded=len(values) > 12))
    if others:
        yield Heading(2, "Assets and other files")
        yield Items(_shortened(others))


def _version(side: Json) -> str:
    name, commit = side["name"], side["commit"]
    return f"{name} ({commit[:8]})" if commit and not commit.startswith(name) else str(name)


def _document(file: Json) -> Iterator[Block]:
    yield Heading(2, file["path"])
    if file["status"] == "unchanged":
        yield Paragraph("The file is as it was, but not its problems.", "note")
    else:
        heading = file_heading(file)
        yield Paragraph(heading[0].upper() + heading[1:], "note")
    yield from _pictures(file["pictures"])
    for title, problems in (("New", file["newProblems"]), ("Mended", file["mendedProblems"])):
        if problems:
            yield Heading(3, f"{title} problems")
            yield Items(_shortened([_problem(row, is_new=title == "New") for row in problems]))
    if items := items_of(file):
        yield Heading(3, "Changes")
        yield Items(_shortened(items))
    if figures := file["figures"]:
        yield Heading(3, "Measures")
        yield Table([("", "Before", "After", "Difference"), *map(figure_cells, figures)])


def _problem(row: Json, *, is_new: bool) -> Item:
    change = "added" if not is_new else "removed" if row["severity"] == "error" else "changed"
    return Item(f"{row['severity'].title()}: {row['message']}", change, [])


def _pictures(pictures: list[Json]) -> Iterator[Block]:
    for sides in (("before", "after"), ("changes",)):
        if files := {_CAPTIONS[p["side"]]: p["file"] for p in pictures if p["side"] in sides}:
            yield Pictures(files)
    cut = [row["name"] or "unnamed" for picture in pictures for row in picture["cutAway"] or ()]
    gaps = [f"{r['name']} ({r['reason']})" for p in pictures for r in p["notDrawn"] or ()]
    for words, names in (("Cut away to show the changes", cut), ("Not drawn as in the game", gaps)):
        if listed := list(dict.fromkeys(names)):
            more = f" and {len(listed) - 6} more" if len(listed) > 6 else ""
            yield Paragraph(f"{words}: {', '.join(listed[:6])}{more}", "note")


def _shortened(items: list[Item]) -> list[Item]:
    shown = [item._replace(below=_shortened(item.below)) for item in items[:_MOST_ITEMS]]
    rest = len(items) - len(shown)
    return shown + ([Item(f"and {rest:,} more", "", [])] if rest else [])
