"""Finds a member by its name path, such as `Seat/Cushion`, or `Leg#4` among namesakes."""

from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.scene.prefabs.members import Expansion, Member

_LISTED = 10


def name_paths(inside: Expansion) -> dict[str, str]:
    """By path. Several members may have one."""
    named = {"": ""}
    for member in inside.all[1:]:
        named[member.path] = (
            f"{named[member.parent]}/{member.name}" if member.parent else member.name
        )
    return named


def find_member(inside: Expansion, wanted: str, title: str, *, removed_too: bool = False) -> Member:
    spelled, named = inside.spellings, name_paths(inside)
    found = [member for member in inside.all if spelled[member.path] == wanted]
    if not found or not (removed_too or found[0].path in inside.present):
        found = [member for member in inside.all if named[member.path] == wanted]
        found = found or [member for member in inside.all[1:] if wanted.endswith(member.tag)]
        found = found or [m for m in inside.all[1:] if wanted.strip("/") == spelled[m.path]]
    usable = [member for member in found if removed_too or member.path in inside.present]
    if len(usable) == 1:
        return usable[0]
    if usable:
        choices = [spelled[member.path] for member in usable[:_LISTED]]
        raise Refusal(
            "ambiguous_entity",
            f"{len(usable)} members of {title} are {brief(wanted)}. "
            f"Use one of: {', '.join(choices)}.",
            matches=[
                {"id": None, "guid": inside.guid_of(m), "name": m.name, "member": spelled[m.path]}
                for m in usable[:_LISTED]
            ],
        )
    if found:
        advice = "It is removed. The prefab action revert brings back what this instance removed."
    elif deeper := [
        spelled[path] for path, m in inside.present.items() if path and m.name == wanted
    ]:
        advice = f"Give its whole path: {', '.join(deeper[:_LISTED])}."
    else:
        hint = did_you_mean(wanted, (spelled[path] for path in inside.present if path))
        advice = f"{hint} scene-state with members=1 lists them.".strip()
    raise Refusal("entity_not_found", f"{title} has no member {brief(wanted)}. {advice}")
