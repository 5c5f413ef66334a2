"""Limits how much one call may add, and how much work it may be."""

from editor_backend.errors import Refusal, coded

# A few dozen ops that each duplicate the last result would otherwise fill any memory.
MAX_NEW_ENTITIES = 250_000
MAX_NEW_BYTES = 128 << 20
# A step is one look at an entity or a member. The scene's size adds enough to edit all of it.
MAX_STEPS = 10_000_000
STEPS_PER_EDIT = 25


class Budget:
    """What a call has left. It refuses the call as soon as that isn't enough."""

    def __init__(self, scene_size: int) -> None:
        self._steps = MAX_STEPS + 4 * STEPS_PER_EDIT * scene_size
        self._entities, self._bytes = MAX_NEW_ENTITIES, MAX_NEW_BYTES

    def check_steps(self, steps: int) -> None:
        if steps > self._steps:
            raise _too_much(
                f"This call is too much work. It may edit about {MAX_STEPS // STEPS_PER_EDIT:,} "
                "entities, and its ops with where, times the entities, may come to 100 million. "
                "Name the entities or their parent, or split the call."
            )

    def spend_steps(self, steps: int) -> None:
        self.check_steps(steps)
        self._steps -= steps

    def check_room(self, entities: int, size: int) -> None:
        if entities > self._entities or size > self._bytes:
            raise _too_much(
                f"A call may add at most {MAX_NEW_ENTITIES:,} entities or 128 MiB. Split it."
            )

    def spend_room(self, entities: int, size: int) -> None:
        self.check_room(entities, size)
        self._entities -= entities
        self._bytes -= size


def _too_much(text: str) -> Refusal:
    return Refusal("too_large", coded("too_much_at_once", text))
