"""A daemon's life, from claiming the project to stopping."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from typing import NamedTuple

from aiohttp import web

from editor_backend.commands.dispatch import Dispatcher
from editor_backend.commands.reads import persistence
from editor_backend.contract.base import Json
from editor_backend.contract.params import Stop
from editor_backend.daemon.startup import Options, assemble, listen, open_project
from editor_backend.errors import Refusal
from editor_backend.server.app import Api
from editor_backend.server.guards import Guards, in_url, is_loopback
from editor_backend.store.home import Home
from editor_backend.store.paths import Project
from editor_backend.workspace.workspace import Workspace

STOP_SECONDS = 0.5


class Daemon(NamedTuple):
    workspace: Workspace
    stopping: asyncio.Event
    guards: Guards

    async def stop(self, workspace: Workspace, params: Stop) -> Json:
        workspace.safekeeping.commit()  # one more try, if the log is behind
        warnings = workspace.safekeeping.warnings
        if (at_risk := workspace.safekeeping.at_risk()) and not params.force:
            raise Refusal(
                "save_failed",
                f"Stopping now would lose {at_risk}. {warnings[0]} To stop anyway, pass force.",
            )
        self.stopping.set()
        if at_risk:
            warnings.append(f"Stopping loses {at_risk}.")
        return await persistence(workspace, params) | {"warnings": warnings}


@contextlib.asynccontextmanager
async def running(options: Options, *, publish: bool = True) -> AsyncIterator[Daemon]:
    """Yields once the daemon is ready. Leaving stops it, and never saves."""
    if not is_loopback(options.host) and not options.token:
        raise Refusal(
            "unauthorized", f"--host {options.host} is reachable by others, so it needs --token."
        )
    async with contextlib.AsyncExitStack() as stack:
        home = Home(Project(options.root))
        stack.callback(home.release)
        home.claim()
        listener = stack.enter_context(listen(options.host, options.port))
        workspace = assemble(home, options)
        stack.callback(workspace.safekeeping.close)
        stack.push_async_callback(workspace.tasks.cancel)
        port = listener.getsockname()[1]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
        workspace.url = f"http://{in_url(host)}:{port}"
        guards = Guards(options.host, port, options.token, workspace.disk.config.allowed_origins)
        daemon, dispatcher = Daemon(workspace, asyncio.Event(), guards), Dispatcher(workspace)
        dispatcher.reads["stop"] = daemon.stop
        api = Api(dispatcher, guards)
        runner = web.AppRunner(api.app, access_log=None, shutdown_timeout=STOP_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.callback(api.close)
        await open_project(workspace, options)
        await web.SockSite(runner, listener).start()
        if publish:
            home.publish({"url": workspace.url, "pid": os.getpid(), "token": guards.token})
        yield daemon
