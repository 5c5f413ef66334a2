"""Exports a scene, or one subtree in its world pose, in the format that the name asks for."""

from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.exchange.export_glb import GlbWriter
from editor_backend.exchange.export_items import ExportTree
from editor_backend.exchange.export_report import BASE_LEFT_OUT, report
from editor_backend.exchange.pascal.exporting import export_pascal
from editor_backend.geometry.bounds import spell_box
from editor_backend.geometry.limits import some_warnings
from editor_backend.geometry.shapes import Shapes
from editor_backend.jsontext.style import new_file
from editor_backend.scene.view import MemberOf, Target


class ExportedFile(NamedTuple):
    content: bytes
    reply: Json


def export_file(path: str, scenes: list[Shapes], only: Target | None) -> ExportedFile:
    """`scenes` is the scene, then its base scenes."""
    if path.lower().endswith(".glb"):
        return export_glb(scenes, only)
    if path.lower().endswith(".pascal.json"):
        if isinstance(only, MemberOf):
            text = "Pascal takes an instance whole. Give that as only."
            raise Refusal("invalid_request", coded("pascal_takes_instances", text))
        document, skipped = export_pascal(scenes[0].view, only)
        if not document["nodes"]:
            raise Refusal(
                "invalid_request",
                "Nothing here is part of a building, and Pascal refuses an empty file. "
                "Export a .glb.",
            )
        warnings = [BASE_LEFT_OUT] if scenes[1:] else []
        reply = {"nodes": len(document["nodes"])} | report(skipped, warnings)
        return ExportedFile(new_file(document), reply)
    raise Refusal(
        "wrong_kind",
        f"{path} can't be exported to. "
        "The name must end in .glb, .prefab.json, .pascal.json, .svg, .dxf or .csv.",
    )


def export_glb(scenes: list[Shapes], only: Target | None = None) -> ExportedFile:
    tree = ExportTree()
    if only:
        tree.add(scenes[0], [only])
    else:
        for shapes in scenes:
            tree.add_scene(shapes)
    writer = GlbWriter(scenes[0], tree.skipped)
    writer.write(tree.roots)
    warnings = some_warnings(tree.warnings)
    if not tree.roots:
        warnings.append(coded("export_empty", "Nothing is active, so the file is empty."))
    reply = {
        "nodes": len(writer.builder.json.get("nodes", ())),
        "triangles": writer.triangles,
        "animations": len(writer.builder.json.get("animations", ())),
        "bounds": spell_box(writer.box),
        **report(tree.skipped.rows(), warnings),
    }
    return ExportedFile(writer.builder.glb(), reply)
