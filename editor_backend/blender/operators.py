"""What the panel's buttons do. Scripts can call them too, as `bpy.ops.editor_backend.*`."""

import json
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from . import session
from .daemon import Refused
from .link import Link
from .models import send_selection, suggested_name

# A custom property of the scene: the names of the models that this .blend has sent, by project.
_SENT = "editor_backend_sent"
_FRESH = {"SKIP_SAVE"}


class _Reporting:
    """Shows a refusal as the operator's error."""

    report: Any

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.run(context)
        except Refused as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        return {"FINISHED"}


class _Linked(_Reporting):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return session.link is not None

    @property
    def link(self) -> Link:
        assert session.link
        return session.link


class Connect(_Reporting, bpy.types.Operator):
    """Show the project's live scene in a collection"""

    bl_idname, bl_label = "editor_backend.connect", "Connect"

    def run(self, context: Any) -> None:
        if not (project := context.scene.editor_backend_project.strip()):
            raise Refused("Give the project's folder, or its daemon's URL.")
        token = context.window_manager.editor_backend_token.strip()
        session.connect(context.scene, bpy.path.abspath(project), token)


class Disconnect(_Linked, bpy.types.Operator):
    """Stop following the project. The objects stay"""

    bl_idname, bl_label = "editor_backend.disconnect", "Disconnect"

    def run(self, context: Any) -> None:
        session.disconnect()


class Show(_Linked, bpy.types.Operator):
    """Show this scene or proposal"""

    bl_idname, bl_label = "editor_backend.show", "Show"
    path: StringProperty(options=_FRESH)
    proposal: StringProperty(options=_FRESH)

    def run(self, context: Any) -> None:
        self.link.show(self.path or None, self.proposal or None)


class Act(_Linked, bpy.types.Operator):
    """Undo, redo or save in the project"""

    bl_idname, bl_label = "editor_backend.act", "Act in the Project"
    action: EnumProperty(
        items=[("undo", "Undo", ""), ("redo", "Redo", ""), ("save-all", "Save", "")]
    )

    def run(self, context: Any) -> None:
        for warning in self.link.act(self.action).get("warnings", ()):
            self.report({"WARNING"}, warning)


class SendModel(_Linked, bpy.types.Operator):
    """Import the selected objects into the project as a model, or update that model"""

    bl_idname, bl_label = "editor_backend.send_model", "Send as model"
    model: StringProperty(name="Name", options=_FRESH)
    replace: BoolProperty(name="Replace a model that came from elsewhere", options=_FRESH)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return session.link is not None and bool(context.selected_objects)

    def invoke(self, context: Any, _event: Any) -> Any:
        self.model = self._name(context)
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        name, sent = self._name(context), _sent(context)
        replace = self.replace or name in sent
        reply = send_selection(self.link, name, replace=replace)
        sent[name] = suggested_name(context.selected_objects)
        _remember(context, sent)
        for warning in reply.get("warnings", ()):
            self.report({"WARNING"}, warning)
        self.report({"INFO"}, f"Imported as {reply['prefab']}")

    def _name(self, context: Any) -> str:
        """The one given, or else the one under which these objects were last sent."""
        top = suggested_name(context.selected_objects)
        earlier = [name for name, source in _sent(context).items() if source == top]
        return str(self.model or (earlier[-1] if earlier else top))


def _sent(context: Any) -> dict[str, str]:
    """For each model sent to this project, the name of its topmost object."""
    assert session.link
    return dict(json.loads(context.scene.get(_SENT, "{}")).get(str(session.link.daemon.root), {}))


def _remember(context: Any, sent: dict[str, str]) -> None:
    assert session.link
    by_project = json.loads(context.scene.get(_SENT, "{}"))
    context.scene[_SENT] = json.dumps(by_project | {str(session.link.daemon.root): sent})


OPERATORS = (Connect, Disconnect, Show, Act, SendModel)
