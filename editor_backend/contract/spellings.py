"""Other names that callers may use for a parameter. Past the parser, each has only its own."""

from editor_backend.contract.base import InScene, Json, Params
from editor_backend.contract.params import DuplicateEntity, ManyEntities, ReparentEntity
from editor_backend.errors import Refusal

# Each row has the other name, the parameter, and the declarations that take it.
SPELLINGS: tuple[tuple[str, str, tuple[type[Params], ...]], ...] = (
    ("path", "scenePath", (InScene,)),
    ("entityId", "id", (DuplicateEntity, ReparentEntity, ManyEntities)),
    ("entityIds", "ids", (ManyEntities,)),
)


def spellings_of(declared: type[Params]) -> dict[str, str]:
    """For each other name that a call takes, the parameter that it means."""
    return {other: name for other, name, takers in SPELLINGS if issubclass(declared, takers)}


def respelled(declared: type[Params], given: Json) -> Json:
    """`given`, with each parameter under its own name."""
    for other, name, takers in SPELLINGS:
        if other not in given or not issubclass(declared, takers):
            continue
        given = dict(given)
        value = given.pop(other)
        if other == "path" and value == "":
            value = "/"  # the root folder, whereas an empty scenePath is the untitled scene
        if given.get(name) is None:
            given[name] = value
        elif value not in (None, given[name]):
            raise Refusal("invalid_request", f"{other} is another name for {name}. Give only one.")
    return given
