"""The other processes of a run: `bare` is an empty aiohttp server, `watch URL` ten watchers."""

import asyncio
import socket
import sys

import aiohttp
from aiohttp import web


async def bare():
    async def answer(request):
        await request.read()
        return web.Response(body=b'{"ok":true}', content_type="application/json")

    app = web.Application()
    app.router.add_post("/api/bare", answer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    listener = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, listener).start()
    print(listener.getsockname()[1], flush=True)
    await asyncio.Event().wait()


async def watch(url):
    async def drain(watcher):
        async for _ in watcher:
            pass

    async with aiohttp.ClientSession() as http:
        watchers = []
        for _ in range(9):
            watchers.append(await http.ws_connect(f"{url}/ws/watch", max_msg_size=0))
            await watchers[-1].receive()
        stalled = await http.ws_connect(f"{url}/ws/watch", max_msg_size=0)
        await stalled.receive()
        stalled._conn.transport.pause_reading()
        print("ready", flush=True)
        await asyncio.gather(*map(drain, watchers))


if __name__ == "__main__":
    asyncio.run(bare() if sys.argv[1] == "bare" else watch(sys.argv[2]))
