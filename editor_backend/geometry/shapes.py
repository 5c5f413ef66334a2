"""What each entity is made of, and where that stands in the world."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.geometry.elements import element_parts
from editor_backend.geometry.models import Models, binary_path
from editor_backend.geometry.primitives import PRIMITIVES, primitive
from editor_backend.gltf.model import Model
from editor_backend.jsontext.values import as_object, dig, is_number
from editor_backend.mesh import Mesh, Part
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.prefabs.members import expand
from editor_backend.scene.transforms import Matrix, compose, multiply, pose_of
from editor_backend.scene.view import MemberOf, Target, View

PRIMITIVE, MESH, SKINNED = "Renderable3DPrimitive", "Renderable3D", "SkinnedModel"
_BARE_MESH = {"color": 0xCCCCCC, "roughness": 0.5}
_MAX_WARNINGS = 20
# An entity's key, and the path of a member in it or "".
Place = tuple[int, str]


@dataclass(slots=True, eq=False)
class Node:
    """An entity, or a member of it. `active` doesn't take the entity's ancestors into account."""

    name: str
    traits: Json
    parent: "Node | None"
    world: Matrix
    active: bool
    path: str = ""
    parts: list[Part] = field(default_factory=list)
    invisible: list[Part] = field(default_factory=list)
    fault: str = ""


@dataclass(slots=True, eq=False)
class Body:
    """A part in the world."""

    entity: Entity
    node: Node
    mesh: Mesh
    matrix: Matrix
    solid: bool

    @property
    def place(self) -> Place:
        return self.entity.key, self.node.path


def placed(entity: Entity, node: Node, part: Part) -> Body:
    matrix = node.world
    if (size := part.scale) != 1:
        matrix = tuple(value if at % 4 == 3 else value * size for at, value in enumerate(matrix))
    return Body(entity, node, part.mesh, matrix, part.solid)


def _is_on(traits: Json) -> bool:
    return as_object(traits.get(ATTRIBUTES)).get("isActive") is not False


class Shapes:
    """Lives for one call, so that a model is the same all through it."""

    def __init__(self, view: View, models: Models) -> None:
        self.view, self.models = view, models
        self.stamps: dict[str, Hashable] = {}
        self.faults: dict[int, str] = {}
        self._active: dict[int, bool] = {}
        self._last: tuple[Entity, list[Node]] | None = None

    def value(self, traits: Json, trait: str, name: str) -> Any:
        """A field, or its default where the file has none of that type."""
        stored = as_object(traits[trait]).get(name)
        default = self.view.library.traits[trait].fields[name].default
        fits = is_number(stored) if is_number(default) else type(stored) is type(default)
        return stored if fits else default

    def warnings(self) -> list[str]:
        return list(dict.fromkeys(self.faults.values()))[:_MAX_WARNINGS]

    def is_active(self, entity: Entity | None) -> bool:
        """Whether it and all above it are. The root is."""
        chain: list[Entity] = []
        while entity and entity.key not in self._active:
            self._active[entity.key] = True
            chain.append(entity)
            entity = self.view.scene.parent_of(entity)
        active = self._active[entity.key] if entity else True
        for link in reversed(chain):
            active = self._active[link.key] = active and _is_on(self.view.traits(link))
        return active

    def nodes(self, entity: Entity) -> list[Node]:
        """The entity, then each of its members after that member's parent."""
        traits = self.view.traits(entity)
        members = expand(entity.data, self.view.library) if entity.prefab else []
        nodes = {"": Node(entity.name, traits, None, self.view.world(entity), _is_on(traits))}
        for member in members:
            above = nodes[member.parent]
            world = multiply(above.world, compose(pose_of(member.traits)))
            active = above.active and _is_on(member.traits)
            nodes[member.path] = Node(member.name, member.traits, above, world, active, member.path)
        for path, parts in element_parts(self.view, entity, members).items():
            nodes[path].parts += parts
        listed = list(nodes.values())
        for node in listed:
            for trait in (PRIMITIVE, MESH, SKINNED):
                if trait in node.traits:
                    self._add_parts(entity, node, trait, listed)
        return listed

    def member_nodes(self, target: MemberOf) -> list[Node]:
        """The member, then those below it."""
        if not (self._last and self._last[0] is target.instance):
            self._last = target.instance, self.nodes(target.instance)
        inside = target.inside
        return [self._last[1][inside.places[m.path]] for m in inside.subtree(target.member)]

    def subtree(self, root: Target) -> list[Body]:
        """What it and all below it show."""
        if isinstance(root, MemberOf):
            paths = {member.path for member in root.inside.subtree(root.member)}
            return [body for body in self.bodies(root.instance) if body.node.path in paths]
        return [body for entity in self.view.scene.subtree(root) for body in self.bodies(entity)]

    def bodies(self, entity: Entity, *, hidden_too: bool = False) -> list[Body]:
        """What the entity and its members show."""
        nodes = self.nodes(entity)
        if hidden_too:
            return [placed(entity, n, part) for n in nodes for part in (*n.parts, *n.invisible)]
        if not self.is_active(self.view.scene.parent_of(entity)):
            return []
        return [placed(entity, node, part) for node in nodes if node.active for part in node.parts]

    def _add_parts(self, entity: Entity, node: Node, trait: str, nodes: Sequence[Node]) -> None:
        visible = as_object(node.traits[trait]).get("isVisible") is not False
        try:
            if trait == SKINNED:
                parts = list(self._skinned(entity, node, nodes))
            else:
                parts = self._primitive(node) if trait == PRIMITIVE else self._piece(node)
            (node.parts if visible else node.invisible).extend(parts)
        except Refusal as refusal:
            node.fault = refusal.message
        if node.fault and visible and node.active:
            self.faults[entity.key] = f"{entity.title} is not measured in full. {node.fault}"

    def _material(self, guid: object) -> Json | None:
        asset = self.view.library.assets.get(guid) if type(guid) is str else None
        return asset.data if asset and asset.kind == "material" else None

    def _primitive(self, node: Node) -> list[Part]:
        name, size, color, guid = (
            self.value(node.traits, PRIMITIVE, key) for key in ("mesh", "size", "color", "material")
        )
        if name not in PRIMITIVES:
            node.fault = f"{brief(name)} is no known shape, and is taken for a cube."
            name = "cube"
        material = self._material(guid) or {"color": color, "roughness": 0.4, "metalness": 0.3}
        return [Part(primitive(name), material, name != "plane", float(size))]

    def _model(self, guid: object, node: Node) -> Model:
        path = binary_path(self.view.library, guid)
        if path not in self.stamps:
            self.stamps[path] = self.models.files.stamp(path)
        model = self.models.at(path, self.stamps[path])
        if isinstance(model, str):
            raise Refusal("unreadable_file", model)
        node.fault = model.fault
        return model

    def _piece(self, node: Node) -> list[Part]:
        guid, material = (self.value(node.traits, MESH, key) for key in ("mesh", "material"))
        if not guid:
            return []
        if not (asset := self.view.library.assets.get(guid)):
            raise Refusal("not_found", f"No mesh file has the GUID {brief(guid)}.")
        model, name = self._model(asset.data.get("model"), node), asset.data.get("mesh")
        if not (piece := model.piece(str(name))):
            raise Refusal("not_found", f"{model.path} has no piece {brief(name)}.")
        fallback = model.materials[piece].values if material else _BARE_MESH
        mesh = model.mesh(piece)
        return [Part(mesh, self._material(material) or fallback)] if len(mesh.positions) else []

    def _skinned(self, entity: Entity, node: Node, nodes: Sequence[Node]) -> Iterator[Part]:
        if not (guid := dig(node.traits, (SKINNED, "model"))) or type(guid) is not str:
            return
        model, scene = self._model(guid, node), self.view.scene
        below = [other.traits for other in nodes if other.parent is node]
        if node.parent is None:
            below += (self.view.traits(scene.entities[key]) for key in scene.child_keys(entity))
        renderers = (as_object(traits.get("SkinnedMeshRenderer")) for traits in below)
        by_node = {str(renderer.get("node")): renderer for renderer in renderers}
        for piece in model.pieces:
            renderer, own = by_node.get(piece.node.label or piece.name, {}), model.materials[piece]
            material = self._material(dig(renderer, ("materials", own.name))) or own.values
            if renderer.get("visible") is not False:
                yield from (Part(m, material) for m in model.posed(piece) if len(m.positions))
