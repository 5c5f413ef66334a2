"""A daemon's life, from claiming the project to stopping."""

import asyncio
import contextlib
import logging
import os
import secrets
from collections.abc import AsyncIterator

from aiohttp import web

from editor_backend.daemon.app import Api
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.file_watch import FileWatch
from editor_backend.daemon.guards import Guards, in_url, is_loopback
from editor_backend.daemon.opening import open_for_renderer
from editor_backend.daemon.startup import Options, claim, listen, recover_editor
from editor_backend.daemon.supervisor import supervise
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import encode
from editor_backend.launch import ADDRESS_FILE
from editor_backend.store.atomic import write_atomically
from editor_backend.store.paths import Project

logger = logging.getLogger(__name__)

RENDERER_START_SECONDS = 60
STOP_SECONDS = 0.5


@contextlib.asynccontextmanager
async def running(options: Options, *, publish: bool = True) -> AsyncIterator[Editor]:
    """Yields once the daemon is ready. Leaving stops it, and never saves."""
    if not is_loopback(options.host) and not options.token:
        raise Refusal(
            "unauthorized", f"--host {options.host} is reachable by others, so it needs --token."
        )
    project = Project(options.root)
    with claim(project), listen(options.host, options.port) as listener:
        editor = recover_editor(project, options)
        port = listener.getsockname()[1]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
        editor.url = f"http://{in_url(host)}:{port}"
        supervisor_pass = None if options.headless else secrets.token_hex()
        guards = Guards(options.host, port, options.token, editor.config.allowed_origins)
        api = Api(editor, guards, supervisor_pass)
        runner = web.AppRunner(api.app, access_log=None, shutdown_timeout=STOP_SECONDS)
        await runner.setup()
        try:
            if supervisor_pass:
                editor.spawn(supervise(editor, supervisor_pass, options.token))
            await _open(editor)
            await web.SockSite(runner, listener).start()
            await _await_renderer(editor)
            if publish:
                address = {"url": editor.url, "pid": os.getpid()}
                token = {"token": options.token} if options.token else {}
                write_atomically(project.root / ADDRESS_FILE, encode(address | token))
            yield editor
        finally:
            await _stop(editor, api, runner)


async def _open(editor: Editor) -> None:
    await editor.catalog.rescan(sweep=True)
    async with editor.live_lock:
        if editor.supervised:
            await open_for_renderer(editor, None)
        else:
            editor.workspace.shelve()
            editor.workspace.flush()
    if editor.unopened:
        logger.warning("%s An untitled scene is open instead.", editor.unopened[1])
    FileWatch(editor).start()


async def _await_renderer(editor: Editor) -> None:
    try:
        if editor.supervised:
            await asyncio.wait_for(editor.renderer_arrived.wait(), RENDERER_START_SECONDS)
    except TimeoutError:
        raise Refusal("no_renderer", "The renderer did not start. Its errors are above.") from None


async def _stop(editor: Editor, api: Api, runner: web.AppRunner) -> None:
    editor.stopping.set()
    api.camera.close()
    for watcher in api.stream.watchers:
        watcher.peer.abort()
    if editor.relay:
        editor.relay.close()
    await runner.cleanup()
    for task in editor.tasks:
        task.cancel()
    await asyncio.gather(*editor.tasks, return_exceptions=True)
    workspace = editor.workspace
    if not (workspace.unsaved or any(workspace.shelved.values())):
        workspace.set_mode("auto")
    workspace.flush()
    workspace.log.close()
