"""The HTTP server: a URL for each call, behind the guards, with refusals turned into replies."""

import asyncio
import logging
from functools import partial
from io import BytesIO

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from editor_backend.api.openapi import openapi_document
from editor_backend.api.registry import ACTIONS, CALLS, parse_request
from editor_backend.contract.base import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES, Json
from editor_backend.dispatch.call import ACTION_URL, Call
from editor_backend.dispatch.dispatcher import Dispatcher
from editor_backend.dispatch.parsing import parse_params
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.jsontext.values import encode
from editor_backend.server.capture import BrowserPictures
from editor_backend.server.guards import Guards
from editor_backend.server.hang_up import while_connected
from editor_backend.server.mcp.endpoint import McpEndpoint
from editor_backend.server.meshes import serve_meshes
from editor_backend.server.page import serve_page
from editor_backend.server.project_files import serve_file
from editor_backend.server.sockets import serve_renderer, serve_watcher
from editor_backend.server.stream import Stream

logger = logging.getLogger(__name__)

_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": (
        "Authorization, Content-Type, Last-Event-ID, MCP-Protocol-Version, Mcp-Session-Id"
    ),
    "Access-Control-Max-Age": "600",
}
# Parsing more than this on the event loop would keep other callers waiting.
_PARSE_IN_THREAD_BYTES = 256 << 10
_FOREIGN_ORIGIN = web.RequestKey("foreign_origin", str)


async def _allow_origin(request: web.Request, response: web.StreamResponse) -> None:
    """Adds the CORS headers to a reply for an allowed page of another origin."""
    if origin := request.get(_FOREIGN_ORIGIN):
        response.headers["Access-Control-Allow-Origin"] = origin
        response.headers["Access-Control-Expose-Headers"] = "Mcp-Session-Id"
        response.headers["Vary"] = "Origin"


def _json(body: Json, status: int = 200) -> web.Response:
    return web.Response(body=encode(body), status=status, content_type="application/json")


def _too_large() -> Refusal:
    return Refusal("too_large", "A request may be at most 64 MiB. Split the batch.")


async def _read_body(request: web.Request) -> bytes:
    if (request.content_length or 0) > MAX_REQUEST_BYTES:
        raise _too_large()
    try:
        return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise _too_large() from None
    except (ValueError, web.RequestPayloadError, HttpProcessingError, ConnectionError) as error:
        raise Refusal("invalid_request", f"The body is not UTF-8 JSON: {error}.") from None


async def _read_file(request: web.Request) -> bytes:
    too_large = Refusal("too_large", f"A file may be at most {MAX_UPLOAD_BYTES >> 20} MiB.")
    if (request.content_length or 0) > MAX_UPLOAD_BYTES:
        raise too_large
    if request.content_type.startswith("multipart/"):
        raise Refusal("invalid_request", "Send the file's bytes as the body, not a form.")
    content = BytesIO()
    try:
        async for chunk in request.content.iter_any():
            if content.write(chunk) and content.tell() > MAX_UPLOAD_BYTES:
                raise too_large
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError) as error:
        raise Refusal("invalid_request", f"The file did not arrive whole: {error}.") from None
    return content.getvalue()


class Api:
    """The aiohttp application: the calls, the websockets, MCP and the page."""

    def __init__(self, dispatcher: Dispatcher, guards: Guards) -> None:
        self._dispatcher = dispatcher
        self._guards = guards
        workspace = dispatcher.workspace
        self.stream = Stream(workspace)
        self.picture_taker = workspace.picture_taker = BrowserPictures(
            workspace, self.stream, guards
        )
        self.app = web.Application(client_max_size=MAX_REQUEST_BYTES + 1)
        self.app.on_response_prepare.append(_allow_origin)
        mcp = McpEndpoint(dispatcher.dispatch)
        self.app.on_shutdown.append(lambda _: mcp.close())
        routes: list[tuple[str, str, Handler]] = [
            ("POST", ACTION_URL, partial(self._call, None)),
            *((c.method, c.url, partial(self._call, c)) for c in CALLS if not c.is_action),
            ("GET", "/openapi.json", self._openapi),
            *((method, "/mcp", mcp.serve) for method in ("POST", "GET", "DELETE")),
            ("GET", "/ws/renderer", partial(serve_renderer, workspace, dispatcher.saves)),
            ("GET", "/ws/watch", partial(serve_watcher, workspace, self.stream)),
            ("GET", "/", serve_page),
            ("GET", "/page/{name}", serve_page),
            ("GET", "/files/{path:.+}", partial(serve_file, workspace.disk.project)),
            ("GET", "/meshes/{name}", partial(serve_meshes, workspace)),
        ]
        self._routes = [(method, path) for method, path, _ in routes]
        for method, path, handler in [*routes, ("*", "/{rest:(?s:.*)}", self._unknown)]:
            self.app.router.add_route(method, path, partial(self._guarded, handler))

    def close(self) -> None:
        """Closes the browser and the websockets, which would otherwise delay the shutdown."""
        self.picture_taker.close()
        for watcher in self.stream.watchers:
            watcher.sender.abort()
        self._dispatcher.workspace.relay.disconnect()

    async def _guarded(self, handler: Handler, request: web.Request) -> web.StreamResponse:
        """Runs a handler if the guards let the caller in, and turns any exception into a reply."""
        response: web.StreamResponse
        try:
            if origin := self._guards.check_origin(request):
                request[_FOREIGN_ORIGIN] = origin
            if origin and request.method == "OPTIONS":
                response = web.Response(status=204, headers=_PREFLIGHT)
            elif (redirect := await self._guards.check_caller(request)) is not None:
                response = redirect
            else:
                response = await handler(request)
        except Refusal as refusal:
            response = _json(refusal.reply(), refusal.status)
        except Exception as error:
            logger.exception("%s %s failed", request.method, request.path)
            response = _json(Refusal.of_fault(error).reply(), 500)
        return response

    async def _call(self, call: Call | None, request: web.Request) -> web.Response:
        """Parses a request and hands it to the dispatcher.

        `call` is None if the body names an action.
        """
        query = {name: value for name, value in request.query.items() if name != "token"}
        if request.method == "GET":
            assert call
            work = self._dispatcher.run(call, parse_params(call, query), query)
            return _json(await (while_connected(request, work) if call.cancellable else work))
        if call and call.takes_file:
            params, content = parse_params(call, query), await _read_file(request)
            work = self._dispatcher.run(call, params, query, content)
            return _json(await while_connected(request, work))
        if query:
            # Ignoring ?dryRun=1 or ?save=false would do the very thing that the caller ruled out.
            raise Refusal(
                "invalid_request",
                f"Put {brief(next(iter(query)))} in the JSON body, not in the URL.",
            )
        text = await _read_body(request)
        if len(text) > _PARSE_IN_THREAD_BYTES:
            call, params, body = await asyncio.to_thread(parse_request, call, text)
        else:
            call, params, body = parse_request(call, text)
        work = self._dispatcher.run(call, params, body)
        return _json(await (while_connected(request, work) if call.cancellable else work))

    async def _openapi(self, request: web.Request) -> web.Response:
        return _json(openapi_document())

    async def _unknown(self, request: web.Request) -> web.Response:
        """Refuses an unknown URL or method, with a guess at what was meant."""
        if methods := [method for method, path in self._routes if path == request.path]:
            raise Refusal("invalid_request", f"{request.path} takes {' or '.join(methods)}.")
        hint = did_you_mean(request.path, {path for _, path in self._routes})
        if (name := request.path.rpartition("/")[2]) in ACTIONS:
            hint = f' It is an action: POST {{"action":"{name}"}} to {ACTION_URL}.'
        raise Refusal(
            "not_found", f"No route is {brief(request.path)}.{hint} /openapi.json lists them."
        )
