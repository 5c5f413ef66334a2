"""A daemon's life, from claiming the project to stopping."""

import contextlib
import os
from collections.abc import AsyncIterator
from typing import NamedTuple

from aiohttp import web

from editor_backend.daemon.startup import Options, assemble, listen, open_project
from editor_backend.dispatch.dispatcher import Dispatcher
from editor_backend.errors import Refusal
from editor_backend.server.app import Api
from editor_backend.server.guards import Guards, in_url, is_loopback
from editor_backend.store.paths import Project
from editor_backend.store.project_lock import ProjectLock
from editor_backend.workspace.workspace import Workspace

STOP_SECONDS = 0.5


class Daemon(NamedTuple):
    """A daemon that is ready for calls."""

    workspace: Workspace
    guards: Guards


@contextlib.asynccontextmanager
async def running(options: Options, *, publish: bool = True) -> AsyncIterator[Daemon]:
    """Starts a daemon, and yields once it is ready. Leaving the block stops it, and never saves."""
    if not is_loopback(options.host) and not options.token:
        raise Refusal(
            "unauthorized", f"--host {options.host} is reachable by others, so it needs --token."
        )
    async with contextlib.AsyncExitStack() as stack:
        project_lock = ProjectLock(Project(options.root))
        stack.callback(project_lock.release)
        project_lock.claim()
        listener = stack.enter_context(listen(options.host, options.port))
        workspace = assemble(project_lock, options)
        stack.callback(workspace.recovery_log.close)
        stack.push_async_callback(workspace.tasks.cancel)
        port = listener.getsockname()[1]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
        workspace.url = f"http://{in_url(host)}:{port}"
        guards = Guards(options.host, port, options.token, workspace.disk.config.allowed_origins)
        api = Api(Dispatcher(workspace), guards)
        runner = web.AppRunner(api.app, access_log=None, shutdown_timeout=STOP_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.callback(api.close)
        stack.callback(workspace.stopping.set)  # which ends the calls that wait
        await open_project(workspace, options)
        await web.SockSite(runner, listener).start()
        if publish:
            project_lock.publish({"url": workspace.url, "pid": os.getpid(), "token": guards.token})
        yield Daemon(workspace, guards)
