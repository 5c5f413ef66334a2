"""`/files/{path}`: the project's models, images and fonts to draw, and its exports to download."""

import asyncio
from typing import BinaryIO

from aiohttp import web

from editor_backend.errors import Refusal, brief
from editor_backend.store.paths import Project, ProjectPath

# None of these types runs in a browser, which is why SVG is not among them.
_TYPES = {
    ".glb": "model/gltf-binary",
    ".gltf": "model/gltf+json",
    ".bin": "application/octet-stream",
    ".hdr": "image/vnd.radiance",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".ttf": "font/ttf",
    ".otf": "font/otf",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".pascal.json": "application/json",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "Content-Disposition": "attachment",
    "X-Content-Type-Options": "nosniff",
    # An <img> on another site sends no Origin for the guards to refuse.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def serve_file(project: Project, request: web.Request) -> web.Response:
    path = project.resolve(request.match_info["path"])
    name = path.key.lower()
    content_type = next((kind for end, kind in _TYPES.items() if name.endswith(end)), None)
    if content_type is None:
        raise Refusal("wrong_kind", f"{brief(path.key, 200)} is not a {', '.join(_TYPES)} file.")
    # Not a FileResponse, which would send a stale `.gz` that lies beside the file.
    body = await asyncio.to_thread(_opened, path)
    return web.Response(body=body, content_type=content_type, headers=_HEADERS)


def _opened(path: ProjectPath) -> BinaryIO:
    try:
        if not path.file.is_file():
            raise Refusal("not_found", f"The file {path.key} is missing.")
        return path.file.open("rb")
    except OSError as error:
        raise Refusal(
            "not_found", f"The file {path.key} can't be read: {error.strerror}."
        ) from None
