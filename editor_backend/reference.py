"""Writes the reference page, the page's types and the client's URLs from the declarations."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from editor_backend.api.registry import ACTIONS, CALLS
from editor_backend.api.typescript import typescript_types
from editor_backend.contract import results
from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.ops import Select, Spec
from editor_backend.contract.schemas import op_schemas, plain_schema, types_of
from editor_backend.contract.spellings import spellings_of
from editor_backend.dispatch.call import ACTION_URL, Call
from editor_backend.errors import CODES
from editor_backend.mcp_bridge.resources import RESOURCES
from editor_backend.mcp_bridge.tools.tool_set import TOOLS, ToolSet

COMMAND = "python -m editor_backend.reference docs/reference.md"
TYPES_FILE = "viewer/src/live/contract.ts"
URLS_FILE = "editor_backend/contract/urls.py"
_OFFERS = {"core": ToolSet(core=True), "review": ToolSet(review=True)}


def page_types() -> str:
    return (
        f"// Generated from editor_backend/api by `{COMMAND}`.\n"
        f"// biome-ignore-all format: generated\n\n{typescript_types()}"
    )


def client_urls() -> str:
    """So that the client and the command line start without loading the daemon's handlers."""
    rows = (
        f'    "{c.name}": ("{c.method}", "{c.url}", {issubclass(c.params, Mutation)}),\n'
        for c in CALLS
    )
    return (
        '"""The method and URL of each call, and whether it takes `actor`.\n\n'
        f'Generated from editor_backend/api by `{COMMAND}`.\n"""\n\n'
        f'ACTION_URL = "{ACTION_URL}"\nURLS = {{\n{"".join(rows)}}}\n'
    )


def reference_page() -> str:
    return "\n\n".join(filter(None, _blocks())) + "\n"


def _blocks() -> Iterator[str]:
    yield "# Reference"
    yield (
        f"Generated from the declarations in `editor_backend/api/` by `{COMMAND}`. A running "
        "daemon serves the same as OpenAPI 3.1 at `/openapi.json`."
    )
    yield (
        "[Every edit](#every-edit) · [Routes](#routes) · [Actions](#actions) · [Ops](#ops) · "
        "[MCP tools](#mcp-tools) · [MCP resources](#mcp-resources) · [Error codes](#error-codes)"
    )
    yield "## Every edit"
    yield "A call marked *edit* takes these parameters besides its own."
    yield _parameters(plain_schema(Mutation))
    yield f"Its reply has {_fields(results.Changed)}. Replies may hold more than is listed."

    yield "## Routes"
    yield "A GET takes its parameters in the query, and a POST as a JSON object."
    for call in CALLS:
        if call.name not in ACTIONS:
            yield from _call(f"{call.method} {call.url}", call)

    yield "## Actions"
    yield f'`POST {ACTION_URL}` with `{{"action": NAME}}` and the parameters beside it.'
    for call in ACTIONS.values():
        yield from _call(call.name, call)

    yield "## Ops"
    yield (
        "The items of `ops` in `/api/scene-mutate`, each named by its `op` field. An op that lists "
        "both `entity` and `select` takes one of them."
    )
    parts = op_schemas() | {"spec": plain_schema(Spec), "select": plain_schema(Select)}
    for name, schema in parts.items():
        yield from (f"### `{name}`", schema["description"], _parameters(schema, without={"op"}))

    yield from _mcp()
    yield "## Error codes"
    yield f"A refusal has {_fields(results.Failure)}."
    yield _table(
        ("Code", "Status", "Meaning"),
        ((f"`{code}`", str(status), text) for code, (status, text) in CODES.items()),
    )


def _call(title: str, call: Call) -> Iterator[str]:
    edits = issubclass(call.params, Mutation)
    yield f"### `{title}`"
    notes = ["" if call.headless else "Needs a live world.", "*Edit.*" if edits else ""]
    yield " ".join(filter(None, [call.description, *notes]))
    yield _parameters(plain_schema(call.params), without=Mutation.model_fields if edits else ())
    if spellings := spellings_of(call.params):
        yield " ".join(f"`{other}` is the same as `{name}`." for other, name in spellings.items())
    shared = results.Changed if issubclass(call.result, results.Changed) else results.Success
    if own := _fields(call.result, without=shared.model_fields):
        yield f"The reply {'adds' if edits else 'has'} {own}."


def _mcp() -> Iterator[str]:
    yield "## MCP tools"
    yield "A tool takes the parameters of its call, except `source` and `actor`."
    rows = []
    for name, tool in TOOLS.items():
        call = tool.call
        target = f"`{call.name if call.name in ACTIONS else call.url}`"
        sets = ", ".join(title for title, tool_set in _OFFERS.items() if name in tool_set.tools)
        rows.append((f"`{name}`", target if call in CALLS else "below", sets, *call.effect))
    yield _table(("Tool", "Call", "Also under", "Effect", "Why"), rows)
    for name, tool in TOOLS.items():
        if tool.call not in CALLS:
            yield from _call(name, tool.call)
    yield "## MCP resources"
    yield _table(("URI", "Holds"), ((f"`{uri}`", r.description) for uri, r in RESOURCES.items()))


def _parameters(schema: Json, without: Iterable[str] = ()) -> str:
    rows = []
    for name, field in schema["properties"].items():
        if name not in without:
            default = f"`{json.dumps(field['default'])}`" if "default" in field else ""
            need = "required" if name in schema.get("required", ()) else default
            rows.append((f"`{name}`", _type(field), need, field.get("description", "")))
    return _table(("Parameter", "Type", "Default", "Meaning"), rows) if rows else ""


def _type(field: Json) -> str:
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    if "items" in field:
        return " or ".join(types_of(field)).replace("array", f"array of {_type(field['items'])}")
    return " or ".join(types_of(field))


def _fields(shape: type[results.Shape], without: Iterable[str] = ()) -> str:
    return ", ".join(f"`{name}`" for name in shape.model_fields if name not in without)


def _table(titles: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (titles, ("---",) * len(titles), *rows)
    cells = ((cell.replace("|", "\\|").replace("<", "\\<") for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


@click.command()
@click.argument("target", type=click.Path(dir_okay=False, path_type=Path))
def _main(target: Path) -> None:
    """Writes the reference to TARGET and, when run in a checkout, the other generated files."""
    target.write_bytes(reference_page().encode())
    if Path(TYPES_FILE).parent.is_dir():
        Path(TYPES_FILE).write_bytes(page_types().encode())
        Path(URLS_FILE).write_bytes(client_urls().encode())


if __name__ == "__main__":
    _main()
