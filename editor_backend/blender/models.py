"""Sends the user's own objects to the project as a model."""

import tempfile
from pathlib import Path
from typing import Any

import bpy

from ..mirror_state import Json
from .daemon import Refused, Taken
from .link import Link


def suggested_name(selected: list[Any]) -> str:
    """That of the topmost object, so that the same selection always gets the same."""
    return str(min((obj.name for obj in selected if obj.parent not in selected), default=""))


def send_selection(link: Link, name: str, *, replace: bool) -> Json:
    """Returns the reply of the import."""
    selected = bpy.context.selected_objects
    if entity := next(filter(link.drawing.collection.is_ours, selected), None):
        raise Refused(f"{entity.name} is in the project already. Select only objects of your own.")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "model.glb"
        bpy.ops.export_scene.gltf(
            filepath=str(file),
            export_format="GLB",
            use_selection=True,
            use_active_scene=True,
            export_apply=True,
        )
        content = file.read_bytes()
    try:
        return link.daemon.upload(content, name=f"{name}.glb", overwrite=str(replace).lower())
    except Taken as taken:
        raise Refused(
            f"The project has a model {name}. Give another name, or tick Replace."
        ) from taken
