"""One websocket's sending side: a bounded queue and a single writer, so no caller ever waits."""

import asyncio
import contextlib
from collections import deque

from aiohttp import WSMsgType, web

Socket = web.WebSocketResponse[bool]
# A future holds its place in the order while it is being made.
Message = bytes | asyncio.Future[bytes]


class SocketSender:
    """Queues messages for a websocket, and drops a client that falls too far behind.

    With `pace`, messages go out in bursts that many seconds apart, so that they don't slow edits.
    """

    def __init__(
        self,
        request: web.Request,
        socket: Socket,
        max_messages: int,
        max_bytes: int,
        pace: float = 0,
    ) -> None:
        self._transport = request.transport
        self._socket = socket
        self._limits = max_messages, max_bytes
        self._pace = pace
        self._queue: deque[Message] = deque()
        self._bytes = 0
        self._filled = asyncio.Event()
        self._writer = asyncio.create_task(self._write())
        self.closed = False

    def send(self, message: Message) -> None:
        if len(self._queue) >= self._limits[0] or self._bytes > self._limits[1]:
            self.abort()
        if not self.closed:
            self._queue.append(message)
            self._bytes += len(message) if isinstance(message, bytes) else 0
            self._filled.set()

    def abort(self) -> None:
        """Drops the connection at once. A polite close would wait for a stalled client."""
        self.closed = True
        self._queue.clear()
        self._writer.cancel()
        if self._transport:
            self._transport.abort()

    async def _write(self) -> None:
        try:
            with contextlib.suppress(ConnectionError):
                while await self._filled.wait():
                    while self._queue:
                        await self._write_next()
                    self._filled.clear()
                    if self._pace:
                        await asyncio.sleep(self._pace)
        finally:
            self.abort()

    async def _write_next(self) -> None:
        message = self._queue.popleft()
        if isinstance(message, bytes):
            self._bytes -= len(message)
            await self._socket.send_frame(message, WSMsgType.TEXT)
        else:
            await self._socket.send_frame(await asyncio.shield(message), WSMsgType.TEXT)
