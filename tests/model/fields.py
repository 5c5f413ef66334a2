"""A document as a flat table of values, so that the laws can say who changed which.

A place is an entity's GUID (a prefab row's localId, or "" for the header) and the keys below it.
Numeric ids and defaults that are spelt out are left out, since they mean nothing.
"""

from editor_backend.scene.schema.traits import TRAITS

_MEANINGLESS = ("rootInstanceId", "nextLocalId")


def fields_of(document):
    header = {key: value for key, value in document.items() if key != "entities"}
    found = dict(_flattened(header, ("",)))
    for row in document.get("entities", ()):
        guid = row["traits"].get("EntityAttributes", {}).get("guid")
        who = row.get("localId") or row.get("guid") or guid
        found[who,] = True
        for place, value in _flattened({k: v for k, v in row.items() if k != "id"}, (who,)):
            if not _is_default(place, value):
                found[place] = value
    return found


def _flattened(data, above):
    for key, value in data.items():
        if type(value) is dict:
            yield from _flattened(value, (*above, key))
        elif key not in _MEANINGLESS:
            yield (*above, key), value


def _is_default(place, value):
    if len(place) != 4 or place[1] != "traits" or place[2] not in TRAITS:
        return False
    defaults = TRAITS[place[2]].defaults
    return place[3] in defaults and defaults[place[3]] == value


def changes(before, after):
    """Where two documents differ, with both values. One that isn't there is None."""
    old, new = fields_of(before), fields_of(after)
    return {at: (old.get(at), new.get(at)) for at in old | new if old.get(at) != new.get(at)}


def is_pose_under_several_parents(place, *tables):
    """Such a value may rightly be worked out anew, for the parent that it ends up with."""
    parent = place[0], "traits", "EntityAttributes", "parentId"
    having = [table for table in tables if place[:1] in table]
    return "Transform" in place and len({table.get(parent) for table in having}) > 1


def assert_same_fields(one, other):
    assert not changes(one, other), changes(one, other)
