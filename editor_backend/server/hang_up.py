"""Notices that a caller has hung up, which aiohttp doesn't tell a handler."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from aiohttp import web

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal

_POLL_SECONDS = 0.1


async def until_hung_up(request: web.Request) -> None:
    while request.transport and not request.transport.is_closing():
        await asyncio.sleep(_POLL_SECONDS)


async def while_connected(request: web.Request, work: Coroutine[Any, Any, Json]) -> Json:
    """Cancels the work once nobody is left to read its reply."""
    working, watching = asyncio.create_task(work), asyncio.create_task(until_hung_up(request))
    try:
        await asyncio.wait((working, watching), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Refusal("invalid_request", "The caller hung up.", applied=None)
        return working.result()
    finally:
        working.cancel()
        watching.cancel()
