"""Says what a scene is in Pascal's terms, whether or not it came from there."""

from collections.abc import Callable
from dataclasses import dataclass, field

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.exchange.pascal import fields, stairs
from editor_backend.exchange.pascal.fields import UNBUILDABLE, NoEquivalent
from editor_backend.exchange.pascal.nodes import as_number
from editor_backend.exchange.pascal.origins import PascalOrigin, model_guid
from editor_backend.exchange.pascal.pose_fields import matrix_of, split
from editor_backend.exchange.pascal.reading import is_old_roof, is_turned_round
from editor_backend.jsontext.values import UUID, as_object
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.wall import wall_matrix
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import Line, PlanFrame
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.prefabs.instances import MARKER
from editor_backend.scene.transforms import IDENTITY, Matrix, close, multiply, relative_to, tidy
from editor_backend.scene.view import MemberOf, View

# Each element's type of node, and its fields.
_ELEMENTS: dict[str, tuple[str, Callable[[Element, PlanFrame, Neighbourhood], Json] | None]] = {
    "Site": ("site", fields.site),
    "Building": ("building", None),
    "Level": ("level", None),
    "Wall": ("wall", fields.wall),
    "Door": ("door", fields.opening),
    "Window": ("window", fields.opening),
    "Zone": ("zone", fields.zone),
    "Slab": ("slab", fields.slab),
    "Ceiling": ("ceiling", fields.ceiling),
    "Roof": ("roof-segment", fields.roof_segment),
    "Stair": ("stair", stairs.stair),
    "Fence": ("fence", fields.fence),
}
_SEGMENTS = {"Slab": fields.landing, "Stair": stairs.flight}
_FINISHES = ("material", "color", "leftMaterial", "leftColor", "rightMaterial", "rightColor")
# What an import gives an item.
_ITEM_TRAITS = ("Furnishing", "WallMount")
_PARENTS = {"site": "", "building": "site", "level": "building", "door": "wall", "window": "wall"}
_HELD_BY = {
    "roof": ("roof-segment",),
    "stair": ("stair-segment",),
    "fence": ("door", "window", "item"),
    **dict.fromkeys(("wall", "ceiling", "item"), ("item",)),
}
_PREFIXES = {"roof-segment": "rseg", "stair-segment": "sseg"}
_CONTAINERS = ("site", "building", "level", "wall", "ceiling", "roof", "stair")


@dataclass(eq=False)
class Described:
    """`frame` is the world matrix in which its children's fields are given.

    A field whose name starts with an underscore is something that Pascal can't hold.
    """

    id: str
    type: str
    parent: "Described | None"
    frame: Matrix
    origin: PascalOrigin = field(default_factory=PascalOrigin)
    entity: Entity | None = None
    fields: Json = field(default_factory=dict)
    # The bottom and the top of a wall, which Pascal works out from several fields.
    span: list[float] | None = None
    children: list["Described"] = field(default_factory=list)

    def nearest(self, kind: str) -> "Described | None":
        node: Described | None = self
        while node and node.type != kind:
            node = node.parent
        return node


class SceneDescription:
    """`all` has the nodes by their ids, and `nodes` those of entities by the entities' keys."""

    def __init__(self, view: View, only: Entity | None = None) -> None:
        self._view, self._around = view, Neighbourhood(view)
        self.all: dict[str, Described] = {}
        self.nodes: dict[int, Described] = {}
        self.skipped: list[tuple[Entity, str]] = []
        self._made: dict[tuple[str, Described | None], Described] = {}
        scene, above = view.scene, dict[int, Described | None]()
        keys = {e.key for e in (*scene.ancestors(only), *scene.subtree(only))} if only else None
        for entity in scene.top_down(scene.ordered(keys)):
            parent = scene.parent_of(entity)
            above[entity.key] = inherited = above.get(parent.key) if parent else None
            try:
                if node := self._describe(entity, inherited):
                    above[entity.key] = self.nodes[entity.key] = node
            except NoEquivalent as reason:
                self.skipped.append((entity, reason.args[0]))
            except Refusal:
                text = "It is under something of no size."
                self.skipped.append((entity, coded("parent_has_no_size", text)))
        self.roots = [node for node in self.all.values() if not node.parent]
        for node in (None, *self.all.values()):
            _stack([n for n in (node.children if node else self.roots) if "level" in n.fields])
        for node in self.all.values():
            node.fields |= {"parentId": node.parent.id if node.parent else None}
            if node.children or node.type in _CONTAINERS or "children" in node.origin.node:
                node.fields["children"] = [child.id for child in node.children]

    def _describe(self, entity: Entity, above: Described | None) -> Described | None:
        origin, traits = PascalOrigin.of(entity.data), self._view.traits(entity)
        whole = (self._around.element(entity.key, name) for name in _ELEMENTS if name in traits)
        element = next(filter(None, whole), None)
        others = sorted(traits.keys() - {"Transform", ATTRIBUTES, MARKER})
        if not (element or origin.guid):
            if entity.guid != model_guid(str(entity.parent)) and (entity.prefab or others):
                raise NoEquivalent(_why_no_node(entity, others))
            return None
        kind = str(origin.node.get("type"))
        if element and not origin.guid:
            kind = _ELEMENTS[element.kind.name][0]
        # A copy has the origin too, but with its own UUID, which Pascal would refuse as an id.
        is_imported = origin.guid == entity.guid and not UUID.fullmatch(entity.guid)
        is_unmoved = is_imported and origin.parent == (above.id if above else "")
        parent = above if is_unmoved else self._home(kind, above)
        frame = parent.frame if parent else IDENTITY
        found, frame = self._fields(entity, kind, origin, element, frame)
        attributes = as_object(traits.get(ATTRIBUTES))
        found |= {"name": entity.name, "visible": attributes.get("isActive") is not False}
        if element and not is_imported:
            stored = as_object(traits[element.kind.name])
            lost = (name for name in _FINISHES if name in stored and name not in found)
            found |= {f"_{name}": stored[name] for name in lost}
        written = {element and element.kind.name, *(_ITEM_TRAITS if kind == "item" else ())}
        found |= {f"_{name} trait": True for name in others if name not in written}
        if element and any(isinstance(c, MemberOf) for c in self._view.children(entity)):
            found["_prefab's other members"] = True
        segments, siblings = found.pop("segments", []), found.pop("siblings", [])
        is_grouped = is_unmoved or (parent and kind == f"{parent.type}-segment")
        if kind in _PREFIXES and "rotation" in found and not is_grouped:
            parent = self._group(entity, kind, parent, found, siblings)
        elif kind == "stair-segment" and "rotation" in found:
            found["_place in the chain of segments"] = [
                *found.pop("position"),
                found.pop("rotation"),
            ]
        node = self._add(entity.guid or str(entity.id), kind, parent, frame, is_exact=is_imported)
        if "wallId" in origin.node and parent and parent.type == "wall":
            found["wallId"] = parent.id
        node.span = found.pop("span", None)
        railing = found.pop("railingMode", None) if kind == "stair-segment" else None
        if railing and parent and (origin.is_read_whole or railing != "none"):
            parent.fields["railingMode"] = railing
        node.origin, node.entity, node.fields = origin, entity, node.fields | found
        for holder, more in ((node, segments), (parent, siblings)):
            for own in more:
                assert holder
                added = self._add(
                    entity.guid or str(entity.id), f"{holder.type}-segment", holder, frame
                )
                added.fields |= {name: found[name] for name in ("name", "visible")} | own
        return node

    def _add(
        self, name: str, kind: str, parent: Described | None, frame: Matrix, is_exact: bool = False
    ) -> Described:
        prefix = _PREFIXES.get(kind, kind) + "_"
        name = name if is_exact or name.startswith(prefix) else prefix + name
        while name in self.all:
            name += "_"
        node = self.all[name] = Described(name, kind, parent, frame)
        node.fields = {"object": "node", "id": name, "type": kind}
        if parent:
            parent.children.append(node)
        return node

    def _home(self, kind: str, above: Described | None) -> Described | None:
        """Pascal's tree is flatter than a scene's, but all that is built needs a level."""
        wanted = _PARENTS.get(kind, "level")
        if above and kind in _HELD_BY.get(above.type, ()):
            return above
        found = above.nearest(wanted) if above else None
        if found or wanted in ("", "site", "wall"):
            return found
        parent = self._home(wanted, above)
        if (wanted, parent) not in self._made:
            node = self._add("main", wanted, parent, parent.frame if parent else IDENTITY)
            node.fields |= (
                {"level": 0, "height": 2.5, "baseElevation": 0} if wanted == "level" else {}
            )
            self._made[wanted, parent] = node
        return self._made[wanted, parent]

    def _group(
        self, entity: Entity, kind: str, parent: Described | None, found: Json, siblings: list[Json]
    ) -> Described:
        """A segment needs a roof or a stair to be in. That takes its place."""
        kind = kind.removesuffix("-segment")
        group = self._add(entity.guid or str(entity.id), kind, parent, IDENTITY)
        group.fields |= {name: found[name] for name in ("name", "visible", "position", "rotation")}
        pose = matrix_of(found["position"], (0, found["rotation"], 0))
        for sibling in siblings:
            sibling["position"] = split(relative_to(pose, matrix_of(sibling["position"])))[0]
            sibling["rotation"] = tidy(sibling["rotation"] - found["rotation"])
        found |= {"position": [0, 0, 0], "rotation": 0}
        if kind == "stair":
            group.fields |= {"width": found["width"], "totalRise": found["height"]}
            group.fields["stepCount"] = found["stepCount"]
            del found["rotation"]
        return group

    def _fields(
        self,
        entity: Entity,
        kind: str,
        origin: PascalOrigin,
        element: Element | None,
        frame: Matrix,
    ) -> tuple[Json, Matrix]:
        """With the frame of its children."""
        host = self._around.host(element) if element and kind in ("door", "window") else None
        if host:
            outer = self.nodes[host.key].parent if host.key in self.nodes else None
            entity, frame = host.entity, outer.frame if outer else IDENTITY
        local = relative_to(frame, self._view.world(entity))
        position, rotation, scale = split(local)
        rigid = multiply(frame, matrix_of(position, rotation))
        if kind == "building":
            return {"position": position, "rotation": rotation}, rigid
        if kind == "item":
            position[2] = tidy(position[2] - origin.push)
            return {"position": position, "rotation": rotation, "scale": scale}, rigid
        if element is None:
            placed = {"position": position, "rotation": rotation[1]}
            unplaced = {"_new place": None if close(local, IDENTITY) else list(local)}
            return (placed, rigid) if kind in ("roof", "stair") else (unplaced, frame)
        if not (upright := PlanFrame.of(local)):
            text = "It is tilted or flattened, which Pascal can't hold."
            raise NoEquivalent(coded("part_tilted", text))
        if element.kind.name == "Level":
            height, floor = tidy(element["height"] * upright.stretch), tidy(upright.floor)
            found = {"level": element["level"], "height": height, "baseElevation": floor}
            return found, multiply(frame, matrix_of((0, floor, 0)))
        describe = _ELEMENTS[element.kind.name][1]
        if kind == "stair-segment":
            describe = _SEGMENTS.get(element.kind.name, describe)
        found = describe(element, upright, self._around) if describe else {}
        if not origin.is_read_whole and not found.get("curveOffset"):
            found.pop("curveOffset", None)  # it was imported straight, whatever its node says
        if host and host["curve"]:
            found |= fields.facing(element, host, upright, is_turned_round(origin.node))
        if element.kind.name == "Wall":
            frame = multiply(frame, matrix_of((0, upright.floor, 0)))
            frame = multiply(frame, wall_matrix(Line(found["start"], found["end"])))
        elif element.kind.name == "Door":
            is_default = (element["hinge"], element["swing"]) == ("start", "right")
            if origin.is_read_whole or not is_default:
                found |= fields.hinges(element, upright, is_turned_round(origin.node))
        elif element.kind.name == "Ceiling":
            frame = multiply(
                frame, matrix_of((0, found["height"] or self._around.storey(element), 0))
            )
        elif is_old_roof(origin.node) and element.kind.name == "Roof":
            widths = (as_number(origin.node.get(name), 2.2) for name in ("leftWidth", "rightWidth"))
            rest = {f"_{name}": found[name] for name in ("roofType", "wallHeight", "overhang")}
            found = fields.as_old_roof(found, *widths) | rest
        return found, frame


def _why_no_node(entity: Entity, traits: list[str]) -> str:
    if not _ELEMENTS.keys().isdisjoint(traits):
        return UNBUILDABLE
    if entity.prefab:
        return coded("pascal_lacks_prefabs", "Pascal has no equivalent of a prefab's instance.")
    text = f"Pascal has no equivalent of {', '.join(traits)}."
    return coded("pascal_lacks_traits", text, traits=traits)


def _stack(levels: list[Described]) -> None:
    """Turns each level's floor into its height above the top of those with lower ordinals."""
    top = beneath = 0.0
    ordinal = None
    for level in sorted(levels, key=lambda node: node.fields["level"]):
        if level.fields["level"] != ordinal:
            ordinal, beneath = level.fields["level"], top
        floor = level.fields["baseElevation"]
        level.fields["baseElevation"], top = tidy(floor - beneath), floor + level.fields["height"]
