"""Serves the page that the build hook bundled into the package."""

from pathlib import Path

from aiohttp import web

from editor_backend.errors import Refusal

FOLDER = Path(__file__).parent.parent / "page"

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".css": "text/css",
    ".ts": "text/plain; charset=utf-8",
}
_WITHOUT_PAGE = (
    "The daemon is running, but this install has no page, because npm was not available when "
    "it was built.\nInstall Node.js 20 or later and reinstall editor-backend, or install a wheel.\n"
)


def has_page() -> bool:
    return (FOLDER / "index.html").is_file()


async def serve_page(request: web.Request) -> web.StreamResponse:
    name = request.match_info.get("name", "index.html")
    headers = {
        # Models are decoded by WebAssembly in workers, and hold their images as blobs or data.
        "Content-Security-Policy": (
            "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; "
            "style-src 'self'; img-src 'self' data: blob:; font-src 'self'; "
            f"connect-src 'self' ws://{request.host} blob: data:; base-uri 'none'; "
            "form-action 'none'; frame-ancestors 'none'"
        ),
        "X-Frame-Options": "DENY",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-cache",
    }
    if not has_page():
        return web.Response(text=_WITHOUT_PAGE, headers=headers)
    if name not in {file.name for file in FOLDER.iterdir()}:
        raise Refusal("not_found", "The page has no such file.")
    # Windows takes types from the registry, which often has .js wrong.
    if content_type := _TYPES.get(Path(name).suffix):
        headers["Content-Type"] = content_type
    return web.FileResponse(FOLDER / name, headers=headers)
