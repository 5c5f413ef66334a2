"""The engine's other traits. Newer engines differ, so a wrong value is warned of, not refused."""

from editor_backend.scene.schema.engine import effects, motion, physics, ui

ENGINE_TRAITS = effects.TRAITS | motion.TRAITS | physics.TRAITS | ui.TRAITS
