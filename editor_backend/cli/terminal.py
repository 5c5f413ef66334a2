"""Prints lines that hold users' text, which must not act on the terminal."""

import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime

import click

# Control characters, line separators, and the marks that reverse the direction of text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_WIDEST_COLUMN = 40


def inert(text: str) -> str:
    """With the characters that would act on a terminal, or break a line, spelt out."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(line: str = "", colour: str | None = None, *, err: bool = False) -> None:
    text = inert(line)
    coloured = colour and not os.environ.get("NO_COLOR")
    click.echo(click.style(text, fg=colour) if coloured else text, err=err)


def warn(text: str) -> None:
    say(f"Warning: {text}", "yellow", err=True)


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def size_of(box: Mapping[str, Sequence[float]]) -> str:
    sides = (high - low for low, high in zip(box["min"], box["max"], strict=True))
    return " x ".join(f"{round(side, 3):g}" for side in sides) + " m"


def moment(milliseconds: int) -> str:
    return f"{datetime.fromtimestamp(milliseconds / 1000):%Y-%m-%d %H:%M:%S}"


def say_table(rows: Sequence[Sequence[str]], *, if_empty: str) -> None:
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
    if not rows:
        say(if_empty)
