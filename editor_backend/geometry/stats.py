"""What a scene costs to draw: its triangles, meshes, materials and textures."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.geometry.assembly import Assembly
from editor_backend.geometry.limits import some_warnings
from editor_backend.geometry.models import binary_path
from editor_backend.geometry.nodes import ShapeNode
from editor_backend.geometry.parts import MESH, PRIMITIVE
from editor_backend.geometry.shapes import Shapes
from editor_backend.gltf.images import opened
from editor_backend.gltf.materials import Texture
from editor_backend.jsontext.values import dig
from editor_backend.mesh import Part
from editor_backend.scene.library import Library
from editor_backend.scene.view import MemberOf, Target

# Four bytes for each pixel, and a third more for its smaller copies (mipmaps).
_BYTES_PER_PIXEL = 4 * 4 / 3


@dataclass
class _Total:
    name: str
    uses: int = 0
    triangles: int = 0


def stats_of(scenes: list[Shapes], only: Target | None, limit: int, warnings: list[str]) -> Json:
    """`scenes` is the scene, then its base scenes. Only what is active and visible counts."""
    meshes: dict[Hashable, _Total] = {}
    materials: dict[Hashable, _Total] = {}
    images: dict[Texture | str, None] = {}
    library = scenes[0].view.library
    for shapes in scenes[:1] if only else scenes:
        for node, part, times in _shown(shapes, only):
            material = _identity(part.material)
            if part.mesh not in meshes:
                meshes[part.mesh] = _Total(_mesh_name(library, node, part))
            if material not in materials:
                materials[material] = _Total(
                    _path_of(library, part.material.get("id")) or node.name
                )
                images |= dict.fromkeys(_images_in(part.material))
            for total in (meshes[part.mesh], materials[material]):
                total.uses += times
                total.triangles += times * len(part.mesh.triangles)
        warnings += shapes.faults.values()
    textures = list(_textures(scenes[0], list(images), warnings))

    def heaviest(rows: list[Json], weight: str) -> list[Json]:
        return sorted(rows, key=lambda row: (-row[weight], row["name"]))[:limit]

    return {
        "triangles": sum(total.triangles for total in meshes.values()),
        "draws": sum(total.uses for total in meshes.values()),
        "meshes": len(meshes),
        "materials": len(materials),
        "textures": len(textures),
        "textureBytes": sum(texture["bytes"] for texture in textures),
        "heaviest": {
            "meshes": heaviest([vars(total) for total in meshes.values()], "triangles"),
            "materials": heaviest([vars(total) for total in materials.values()], "triangles"),
            "textures": heaviest(textures, "bytes"),
        },
        "warnings": some_warnings(warnings),
    }


def _shown(shapes: Shapes, only: Target | None) -> Iterator[tuple[ShapeNode, Part, int]]:
    """Each part, and how often it is drawn. Equal instances are gone through once."""
    if isinstance(only, MemberOf):
        if figure := shapes.figure(only.instance):
            below = figure.members.subtree(only.member.path)
            yield from ((node, part, 1) for node in below if node.active for part in node.parts)
        return
    scene, instances = shapes.view.scene, Counter[Assembly]()
    shapes.expect(entities := list(scene.subtree(only) if only else scene.ordered()))
    for entity in filter(shapes.is_active, entities):
        node, figure = shapes.lay_out(entity)
        yield from ((node, part, 1) for part in node.parts)
        instances[figure.members] += 1
    for members, times in instances.items():
        yield from ((node, part, times) for node, part in members.shown)


def _identity(material: Json) -> Hashable:
    if type(guid := material.get("id")) is str:
        return guid
    return tuple((k, v if isinstance(v, Texture) else repr(v)) for k, v in material.items())


def _path_of(library: Library, guid: object) -> str | None:
    asset = library.assets.get(guid) if type(guid) is str else None
    return asset.path if asset else None


def _mesh_name(library: Library, node: ShapeNode, part: Part) -> str:
    """Its file, its kind of primitive, or else the name of the first entity that shows it."""
    if part.role or part.is_posed:
        return node.name
    if path := _path_of(library, dig(node.traits, (MESH, "mesh"))):
        return path
    return shape if type(shape := dig(node.traits, (PRIMITIVE, "mesh"))) is str else node.name


def _images_in(material: Json) -> Iterator[Texture | str]:
    """Each is inside a model, or is the GUID of a file."""
    for slot, value in material.items():
        if slot.lower().endswith("texture") and value and isinstance(value, Texture | str):
            yield value


def _textures(shapes: Shapes, images: list[Texture | str], warnings: list[str]) -> Iterator[Json]:
    for image in images:
        try:
            if isinstance(image, str):
                path = binary_path(shapes.view.library, image)
                image = Texture(path, shapes.models.files.read(path))
            with opened(image.content, image.name) as header:
                width, height = header.size
        except Refusal as refusal:
            warnings.append("A texture is not counted. " + refusal.message)
        else:
            size = round(width * height * _BYTES_PER_PIXEL)
            yield {"name": image.name, "size": [width, height], "bytes": size}
