"""`/meshes/{name}`: primitives and models as plain triangles, for a watcher that reads no glTF."""

import asyncio

import msgspec
from aiohttp import web

from editor_backend.workspace.workspace import Workspace


async def serve_meshes(workspace: Workspace, request: web.Request) -> web.Response:
    name, piece = request.match_info["name"], request.query.get("piece")
    library = workspace.libraries.contents(None).library

    def read() -> bytes:
        from editor_backend.geometry.plain_meshes import plain_meshes

        return msgspec.json.encode(plain_meshes(name, piece, library, workspace.measurer.models))

    return web.Response(body=await asyncio.to_thread(read), content_type="application/json")
