"""What the engine's editor does to a file without changing what it means."""

from editor_backend.scene.schema.traits import TRAITS


def spell_defaults(document):
    for entity in document["entities"]:
        for name, fields in entity["traits"].items() if "prefab" not in entity else ():
            if name in TRAITS:
                entity["traits"][name] = fields | TRAITS[name].defaults | fields


def renumber(document):
    """As the engine's editor saves: other ids, which numeric links follow."""
    numbers = [entity["id"] for entity in document["entities"] if "id" in entity]
    new = dict(zip(numbers, reversed(numbers), strict=True))
    for entity in (entity for entity in document["entities"] if "id" in entity):
        own, entity["id"] = entity["id"], new[entity["id"]]
        attributes = entity["traits"].get("EntityAttributes", {})
        if attributes.get("parentId") in new:
            attributes["parentId"] = new[attributes["parentId"]]
        if (marker := entity["traits"].get("PrefabInstance")) and own:
            marker["rootInstanceId"] = entity["id"]
