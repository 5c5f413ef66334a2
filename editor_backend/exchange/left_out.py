"""Names what an import leaves out of a model, and what else its user should know."""

from collections.abc import Iterable, Iterator

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.geometry.bounds import Box
from editor_backend.geometry.limits import some_warnings
from editor_backend.gltf.extensions import IMPORTED, KTX2, LIGHTS
from editor_backend.gltf.model import Model
from editor_backend.gltf.nodes import primitives_of
from editor_backend.gltf.shear import is_sheared, square_poses

_USUAL_METRES = 0.025, 20
_MAX_NAMED = 5
_PLAIN_WORDS = {
    **{
        f"KHR_materials_{name}": f"{name} (KHR_materials_{name})"
        for name in (
            "anisotropy", "clearcoat", "dispersion", "iridescence", "sheen", "specular",
            "transmission", "volume",
        )
    },
    "KHR_materials_ior": "IOR (KHR_materials_ior)",
    "KHR_materials_variants": "material variants",
    "KHR_animation_pointer": "animations of anything but poses (KHR_animation_pointer)",
}  # fmt: skip


def some(names: list[str]) -> str:
    """The first few, and how many more there are."""
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")


def some_data(names: list[str]) -> Json:
    """The data of a message whose text has `some` of these."""
    return {"names": names[:_MAX_NAMED], "count": len(names)}


def scenes_need_no_import(names: list[str]) -> str:
    text = (
        f"Scenes and prefabs aren't imported: {some(names)}. They open as they are, once they and "
        "the files that they use are copied into the project's folder."
    )
    return coded("scenes_need_no_import", text, **some_data(names))


def grouped_by_file(warnings: Iterable[tuple[str, list[str]]]) -> list[str]:
    """Given each file's name and warnings, it says each warning once, after its files."""
    files: dict[str, list[str]] = {}
    for name, texts in warnings:
        for text in texts:
            files.setdefault(text, []).append(name)
    return some_warnings([f"{some(names)}: " + text for text, names in files.items()])


def size_warnings(box: Box | None) -> Iterator[str]:
    longest = max(box[axis + 3] - box[axis] for axis in range(3)) if box else 1
    if not _USUAL_METRES[0] <= longest <= _USUAL_METRES[1]:
        fix = "0.01 for centimetres, 0.0254 for inches or 0.001 for millimetres"
        text = (
            f"The model is {longest:.4g} m long, so it may be in other units than metres. "
            f"If so, scale its instances{f' by {fix}' if longest > 1 else ' up'}."
        )
        yield coded("odd_size", text, length=longest)


def loss_warnings(model: Model) -> Iterator[str]:
    materials: dict[str, list[str]] = {}
    for material in dict.fromkeys(model.materials.values()):
        for feature in dict.fromkeys(material.lost):
            materials.setdefault(feature, []).append(material.name)
    for feature, names in materials.items():
        what, quoted = _PLAIN_WORDS.get(feature, feature), some(list(map(repr, names)))
        text = f"The engine's materials have no exact match for {what}, in {quoted}."
        yield coded("material_feature_lost", text, feature=what, **some_data(names))
    if kinds := [*_kinds_left_out(model), *_extensions_left_out(model, set(materials))]:
        text = f"These parts of the model are left out: {'; '.join(kinds)}."
        yield coded("model_parts_left_out", text, kinds=kinds)


def _kinds_left_out(model: Model) -> list[str]:
    gltf, nodes = model.gltf, model.nodes
    primitives = [piece.primitive for piece in model.pieces]
    renderers = {(piece.renderer_node, piece.node.is_shown) for piece in model.pieces}
    square = square_poses(model)
    present = {
        "cameras": any("camera" in node.json for node in nodes),
        "lights": any(LIGHTS in node.json.get("extensions", ()) for node in nodes),
        "points and lines": any(len(primitives_of(gltf, n)) > len(n.pieces) for n in nodes),
        "morph targets, and any animation of them": (
            not model.is_skinned and any(primitive.get("targets") for primitive in primitives)
        ),
        "a vertex's joints beyond the fourth": any(
            "JOINTS_1" in p["attributes"] for p in primitives
        ),
        "further sets of vertex colours": any("COLOR_1" in p["attributes"] for p in primitives),
        "the hiding of a mesh that the engine can't hide alone": (
            model.is_skinned and len(renderers) > len(dict(renderers))
        ),
        "the shear of a mesh that moves, is hidden or has copies": (
            not model.is_skinned
            and any(
                is_sheared(m)
                for p, ms in model.placements.items()
                if p.node not in square
                for m in ms
            )
        ),
        "custom properties (extras) of nodes": any(node.json.get("extras") for node in nodes),
        "scenes other than the default one": len(gltf.all("scenes")) > 1,
        "nodes that are in no scene": (
            len(gltf.all("scenes")) == 1 and len(gltf.all("nodes")) > len(nodes)
        ),
    }
    return [kind for kind, is_present in present.items() if is_present]


def _extensions_left_out(model: Model, named: set[str]) -> list[str]:
    handled = {*IMPORTED, KTX2, LIGHTS, *named}
    used = map(str, model.gltf.json.get("extensionsUsed", ()))
    return [_PLAIN_WORDS.get(name, name) for name in used if name not in handled]
