"""How much one geometry call may do. Past a limit it is refused as `too_large`."""

from editor_backend.errors import Refusal

# Equal instances count once.
MAX_MEMBERS = 1_000_000
MAX_TRIANGLES = 10_000_000
MAX_PARTS_IN_THE_WAY = 100_000
MAX_SECONDS = 60
MAX_WARNINGS = 20
# Nothing is drawn beyond this many metres, and the arithmetic would overflow.
FARTHEST = 1e12


def too_many_members() -> Refusal:
    return Refusal(
        "too_large",
        f"The instances have over {MAX_MEMBERS:,} members, counting equal instances once, which "
        "is the limit for measuring and exporting. Split the scene, or make instances equal by "
        "applying their overrides to the prefab.",
    )


def too_slow() -> Refusal:
    return Refusal(
        "too_large", f"That takes over {MAX_SECONDS} s, which is the limit. Ask for less at once."
    )


def some_warnings(warnings: list[str]) -> list[str]:
    """As many as a reply should hold, and a last one that counts the rest."""
    if len(warnings) <= MAX_WARNINGS:
        return warnings
    return [
        *warnings[:MAX_WARNINGS],
        f"{len(warnings) - MAX_WARNINGS:,} more warnings are left out.",
    ]
