"""Holds the one link, and gives it Blender's timer and events."""

import traceback
from typing import Any

import bpy
from bpy.app import handlers

from .daemon import Daemon, Refused
from .link import Link

STEP_SECONDS = 1 / 60

link: Link | None = None
why_disconnected = ""
"""Why the last link ended, unless the user ended it."""
_displayed: object = None


def connect(scene: Any, project: str, token: str) -> None:
    global link
    disconnect()
    link = Link(scene, Daemon(project, token))


def disconnect(why: str = "") -> None:
    global link, why_disconnected
    if link:
        link.close()
    link, why_disconnected = None, why


def step(wait: float = 0) -> float:
    """Blender's timer calls this. A script without a window has to."""
    try:
        if link:
            link.step(wait)
    except Refused as refusal:
        disconnect(str(refusal))
    except Exception as error:
        # Blender would drop the timer, and leave a panel that claims to be connected.
        traceback.print_exc()
        disconnect(f"Disconnected by a fault in the add-on: {error!r}")
    _refresh_panel()
    return STEP_SECONDS if link else 0.25


def _refresh_panel() -> None:
    global _displayed
    displayed = (link.status, link.note, link.mirror.state) if link else why_disconnected
    if displayed != _displayed:
        _displayed = displayed
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                if area.type == "VIEW_3D":
                    area.tag_redraw()


def _after_update(_scene: Any, depsgraph: Any) -> None:
    if link:
        link.notice(depsgraph)


def _before_undo(*_: Any) -> None:
    if link:
        link.before_blender_undo()


def _after_undo(*_: Any) -> None:
    if link:
        link.after_blender_undo()


def _before_load(*_: Any) -> None:
    """Another file's objects are as old as that file, so they wait for Connect."""
    disconnect()


_HANDLERS = (
    (handlers.depsgraph_update_post, _after_update),
    (handlers.undo_pre, _before_undo),
    (handlers.redo_pre, _before_undo),
    (handlers.undo_post, _after_undo),
    (handlers.redo_post, _after_undo),
    (handlers.load_pre, _before_load),
)


def register() -> None:
    for event, handler in _HANDLERS:
        event.append(handlers.persistent(handler))
    bpy.app.timers.register(step, persistent=True)


def unregister() -> None:
    disconnect()
    for event, handler in _HANDLERS:
        event.remove(handler)
    bpy.app.timers.unregister(step)
