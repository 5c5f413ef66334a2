"""The glTF extensions that the reader knows."""

from collections.abc import Iterable

from editor_backend.errors import Refusal, brief
from editor_backend.gltf.compression import DRACO, MESHOPT

EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"
INSTANCING = "EXT_mesh_gpu_instancing"
KTX2 = "KHR_texture_basisu"
LIGHTS = "KHR_lights_punctual"
TRANSFORM = "KHR_texture_transform"
UNLIT = "KHR_materials_unlit"
VISIBILITY = "KHR_node_visibility"
OTHER_IMAGE_FORMATS = ("EXT_texture_webp", "EXT_texture_avif")

# What these hold is imported.
IMPORTED = {DRACO, *MESHOPT, "KHR_mesh_quantization", INSTANCING, VISIBILITY}
IMPORTED |= {TRANSFORM, UNLIT, EMISSIVE_STRENGTH, *OTHER_IMAGE_FORMATS}


def _is_understood(name: str) -> bool:
    """Whether it is imported, or is known to leave a model's shape alone when it is left out."""
    return name in IMPORTED or name in (KTX2, LIGHTS) or name.startswith("KHR_materials_")


def refuse_unknown_required(path: str, required: Iterable[str]) -> None:
    """A required extension may change what any data means, so ignoring one isn't safe."""
    if unknown := [brief(name) for name in required if not _is_understood(name)]:
        raise Refusal(
            "unreadable_file",
            f"{path} requires the glTF extension {', '.join(unknown[:5])}, which isn't supported. "
            "Export the model without it.",
        )
