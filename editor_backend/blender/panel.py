"""The sidebar's panel, and the add-on's entry points."""

import textwrap
from typing import Any

import bpy
from bpy.props import StringProperty

from . import session
from .daemon import Refused
from .link import Link
from .operators import OPERATORS, Act, Connect, Disconnect, SendModel, Show

_PIXELS_PER_LETTER = 7


class Choices(bpy.types.Menu):
    bl_idname, bl_label = "EDITOR_BACKEND_MT_choices", "Scene or Proposal"

    def draw(self, _context: Any) -> None:
        layout = self.layout
        if not (link := session.link):
            return
        try:
            scenes = link.daemon.get("/api/scenes")["scenes"]
            proposals = link.daemon.get("/api/proposals")["proposals"]
        except Refused as refusal:
            layout.label(text=str(refusal), icon="ERROR")
            return
        layout.operator(Show.bl_idname, text="Whichever scene is active")
        layout.separator()
        for path in (scene["path"] for scene in scenes):
            layout.operator(
                Show.bl_idname, text=path, icon="SCENE_DATA", translate=False
            ).path = path
        layout.separator()
        for name in (proposal["name"] for proposal in proposals):
            layout.operator(Show.bl_idname, text=name, icon="TEXT", translate=False).proposal = name


class Panel(bpy.types.Panel):
    bl_idname, bl_label = "EDITOR_BACKEND_PT_panel", "editor-backend"
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Live scene"

    def draw(self, context: Any) -> None:
        if session.link:
            self._draw_link(context, session.link)
            return
        self.layout.prop(context.scene, "editor_backend_project")
        self.layout.prop(context.window_manager, "editor_backend_token")
        self.layout.operator(Connect.bl_idname)
        self._say(context, session.why_disconnected)

    def _draw_link(self, context: Any, link: Link) -> None:
        layout, mirror = self.layout, link.mirror
        proposal = mirror.query.get("proposal")
        self._say(context, link.status, alert=not mirror.connected)
        layout.menu(
            Choices.bl_idname, text=proposal or mirror.scene_path or "Untitled", translate=False
        )
        self._say(context, link.note)
        if context.object and (shown := link.drawing.by_uid.get(context.object.session_uid)):
            self._say(context, shown.problem)
        row = layout.row(align=True)
        row.enabled = mirror.connected
        row.operator(Act.bl_idname, text="Undo").action = "undo"
        row.operator(Act.bl_idname, text="Redo").action = "redo"
        if not proposal:
            row.operator(Act.bl_idname, text="Save").action = "save-all"
        layout.operator(SendModel.bl_idname)
        layout.operator(Disconnect.bl_idname)

    def _say(self, context: Any, text: str, *, alert: bool = True) -> None:
        """A label is one line, so the text is wrapped to the panel's width."""
        letter = _PIXELS_PER_LETTER * (context.preferences.system.ui_scale or 1)
        column = self.layout.column(align=True)
        column.alert = alert
        for line in textwrap.wrap(text, max(int(context.region.width / letter) - 6, 16)):
            column.label(text=line, translate=False)


def draw_note(header: Any, _context: Any) -> None:
    """Says in the viewport's header why an edit snapped back, since the sidebar may be shut."""
    if session.link and session.link.note:
        header.layout.label(text=session.link.note[:120], icon="ERROR", translate=False)


_CLASSES = (*OPERATORS, Choices, Panel)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.editor_backend_project = StringProperty(
        name="Project",
        description="The folder that the daemon serves, or its URL",
        subtype="DIR_PATH",
    )
    # On the window manager, so that it isn't saved in the .blend.
    bpy.types.WindowManager.editor_backend_token = StringProperty(
        name="Token", description="Only if the daemon asks for it", subtype="PASSWORD"
    )
    bpy.types.VIEW3D_HT_header.append(draw_note)
    session.register()


def unregister() -> None:
    session.unregister()
    bpy.types.VIEW3D_HT_header.remove(draw_note)
    del bpy.types.Scene.editor_backend_project, bpy.types.WindowManager.editor_backend_token
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
