"""Exports a scene, or one subtree in its world pose, in the format that the name asks for."""

from collections import Counter
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.exchange.export_glb import GlbWriter
from editor_backend.exchange.export_items import Selection
from editor_backend.exchange.pascal.exporting import export_pascal
from editor_backend.geometry.bounds import spell_box
from editor_backend.geometry.limits import some_warnings
from editor_backend.geometry.shapes import Shapes
from editor_backend.jsontext.style import new_file
from editor_backend.scene.view import MemberOf, Target

_MAX_SKIPPED = 200


class Exported(NamedTuple):
    content: bytes
    reply: Json


def export_file(path: str, scenes: list[Shapes], only: Target | None) -> Exported:
    """`scenes` is the scene, then its base scenes."""
    if path.lower().endswith(".glb"):
        return export_glb(scenes, only)
    if path.lower().endswith(".pascal.json"):
        if isinstance(only, MemberOf):
            raise Refusal(
                "invalid_request",
                coded(
                    "pascal_takes_instances", "Pascal takes an instance whole. Give that as only."
                ),
            )
        document, skipped = export_pascal(scenes[0].view, only)
        if not document["nodes"]:
            raise Refusal(
                "invalid_request",
                "Nothing here is part of a building, and Pascal refuses an empty file. "
                "Export a .glb.",
            )
        warnings = ["The base scene is left out. Export it by itself."] if scenes[1:] else []
        reply = {"nodes": len(document["nodes"])} | _left_out(skipped, warnings)
        return Exported(new_file(document), reply)
    raise Refusal(
        "wrong_kind",
        f"{path} can't be exported to. "
        "The name must end in .glb, .prefab.json, .pascal.json, .svg, .dxf or .csv.",
    )


def export_glb(scenes: list[Shapes], only: Target | None = None) -> Exported:
    selection = Selection()
    if only:
        selection.add(scenes[0], [only])
    else:
        for shapes in scenes:
            scene = shapes.view.scene
            roots = [entity for entity in scene.ordered() if not scene.parent_of(entity)]
            selection.add(shapes, roots + [cycle[0] for cycle in scene.cycles()])
    writer = GlbWriter(scenes[0], selection.skipped)
    writer.write(selection.roots)
    warnings = some_warnings(selection.warnings)
    if not selection.roots:
        warnings.append("Nothing is active, so the file is empty.")
    reply = {
        "nodes": len(writer.builder.json.get("nodes", ())),
        "triangles": writer.triangles,
        "animations": len(writer.builder.json.get("animations", ())),
        "bounds": spell_box(writer.box),
        **_left_out(selection.skipped.rows(), warnings),
    }
    return Exported(writer.builder.glb(), reply)


def _left_out(skipped: list[Json], warnings: list[str]) -> Json:
    """A list that is too long keeps the first few of each reason, so that none goes unnamed."""
    if len(skipped) > _MAX_SKIPPED:
        warnings.append(
            f"Only {_MAX_SKIPPED} of the {len(skipped):,} things skipped are listed, "
            "the first few for each reason."
        )
        seen = Counter[str]()

        def turn(row: Json) -> int:
            seen[row["reason"]] += 1
            return seen[row["reason"]]

        skipped = sorted(skipped, key=turn)[:_MAX_SKIPPED]
    return {"skipped": skipped, "warnings": warnings}
