"""Corrects the nodes of an export, so that Pascal works out the heights that the scene has."""

from editor_backend.contract.base import Json
from editor_backend.exchange.pascal.describing import Described
from editor_backend.exchange.pascal.heights import Heights, is_landing, segments_of, thickness_of
from editor_backend.exchange.pascal.nodes import PascalNode
from editor_backend.exchange.pascal.origins import alike
from editor_backend.exchange.pascal.stairs import is_winding
from editor_backend.scene.transforms import tidy


def settle(described: dict[str, Described], written: dict[str, Json]) -> None:
    """Changes `written`, and in it only what would come out wrong. Both go by the nodes' ids."""
    nodes = {name: PascalNode(name, name, data) for name, data in written.items()}
    for name, node in nodes.items():
        if parent := described[name].parent:
            node.parent = nodes[parent.id]
            node.parent.children.append(node)
    wanted = {nodes[name]: each for name, each in described.items() if each.origin.is_read_whole}

    heights = Heights(list(nodes.values()))
    for node, each in wanted.items():
        is_slab = node.type == "slab" and "thickness" in each.fields
        if is_slab and not alike(thickness_of(node), each.fields["thickness"]):
            node.data["thickness"] = each.fields["thickness"]
        if node in heights.floors and "height" in each.fields and node.number("height") is None:
            spans = ((c, wanted[c].span) for c in node.children if c in wanted and wanted[c].span)
            is_right = all(alike([*heights.span(wall)], span) for wall, span in spans)
            if not (is_right and alike(heights.storey(node), each.fields["height"])):
                node.data["height"] = each.fields["height"]

    heights = Heights(list(nodes.values()))
    for node, each in wanted.items():
        if each.span:
            _settle_wall(node, heights, *each.span)
        elif node.parent in heights.floors and _stands_on_floor(node) and "position" in each.fields:
            x, y, z = node.triple("position")
            if not alike(y, above := each.fields["position"][1] - heights.support(node)):
                node.data["position"] = [x, tidy(above), z]
        if node.type == "stair" and is_winding(node):
            rise = each.fields.get("totalRise")
            if rise and not alike(max(heights.total_rise(node), 0.1), rise):
                node.data["totalRise"] = rise
        elif node.type == "stair":
            _settle_stair(node, heights, wanted)


def _stands_on_floor(node: PascalNode) -> bool:
    """One that isn't drawn has no place in the scene, and keeps that of its node."""
    if node.type == "stair":
        return is_winding(node) or bool(node.children)
    return node.type == "item" and 0 not in node.triple("scale", 1)


def _settle_wall(wall: PascalNode, heights: Heights, bottom: float, top: float) -> None:
    if not alike(heights.span(wall)[0], bottom):
        wall.data["supportOffset"] = tidy(bottom - heights.support(wall))
    if not alike(heights.span(wall)[1], top):
        wall.data["height"] = tidy(top - heights.measured_from(wall, bottom))


def _settle_stair(stair: PascalNode, heights: Heights, wanted: dict[PascalNode, Described]) -> None:
    rises = heights.rises(stair)
    flights = (s for s in segments_of(stair) if s in wanted and not is_landing(s))
    right = {flight: wanted[flight].fields.get("height", rises[flight]) for flight in flights}
    if not all(alike(rises[flight], rise) for flight, rise in right.items()):
        for flight, rise in right.items():
            flight.data["height"] = rise
        stair.data["totalRise"] = tidy(sum((rises | right).values()))
