"""The resources: the editor's state, an outline of the open scene, and the schemas."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import NamedTuple, get_args

from editor_backend.api.registry import BY_NAME
from editor_backend.contract.base import AssetType, Json
from editor_backend.contract.schemas import op_schemas
from editor_backend.mcp_bridge.agent_connection import AgentConnection
from editor_backend.mcp_bridge.truncate import MAX_TEXT, as_text, truncated, truncated_traits

_OUTLINE_ROWS = 400
_ON_EVERY_ENTITY = ("Transform", "EntityAttributes")


class Resource(NamedTuple):
    name: str
    description: str
    read: Callable[[AgentConnection], Awaitable[str]]
    mime_type: str = "application/json"


async def _reply_of(name: str, connection: AgentConnection, **params: str) -> str:
    return as_text(truncated(await connection.send(BY_NAME[name], params)))


async def _traits(connection: AgentConnection) -> str:
    return as_text(truncated(truncated_traits(await connection.send(BY_NAME["trait-schema"], {}))))


async def _ops(connection: AgentConnection) -> str:
    return as_text(op_schemas())


async def _outline(connection: AgentConnection) -> str:
    page = await connection.send(BY_NAME["scene-state"], {"limit": _OUTLINE_ROWS})
    lines = [f"{page['scenePath'] or 'Untitled scene'}: {page['entityCount']} entities"]
    room = MAX_TEXT - 200 - len(lines[0].encode())
    for depth, row in _as_tree(page["entities"]):
        traits = " ".join(name for name in row["traits"] if name not in _ON_EVERY_ENTITY)
        line = f"{'  ' * min(depth, 20)}{row['name']!r:.100} #{row['id']} {traits:.200}".rstrip()
        if (room := room - len(line.encode()) - 1) < 0:
            break
        lines.append(line)
    if missing := page["entityCount"] - (len(lines) - 1):
        lines.append(f"Cut: {missing} more entities. Use get_scene_state with filters.")
    return "\n".join(lines)


def _as_tree(rows: list[Json]) -> Iterator[tuple[int, Json]]:
    """A row whose parent is not among them, or is part of a cycle, starts a tree of its own."""
    ids = {row["id"] for row in rows}
    waiting = dict(enumerate(rows))
    for start in sorted(waiting, key=lambda index: rows[index]["parentId"] in ids):
        stack = [(0, start)]
        while stack:
            depth, index = stack.pop()
            if row := waiting.pop(index, None):
                yield depth, row
                children = [i for i, other in waiting.items() if other["parentId"] == row["id"]]
                stack += [(depth + 1, child) for child in reversed(children)]


RESOURCES = {
    "editor://state": Resource(
        "state", BY_NAME["editor-state"].description, partial(_reply_of, "editor-state")
    ),
    "editor://outline": Resource(
        "outline", "The open scene as a tree of names, ids and traits.", _outline, "text/plain"
    ),
    "editor://schema/ops": Resource("ops", "The JSON Schema of each op of mutate_scene.", _ops),
    "editor://schema/traits": Resource("traits", BY_NAME["trait-schema"].description, _traits),
    **{
        f"editor://schema/{kind}": Resource(
            kind,
            f"The fields, defaults and an example of the {kind} asset type.",
            partial(_reply_of, "asset-schema", type=kind),
        )
        for kind in get_args(AssetType)
    },
}
