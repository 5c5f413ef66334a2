"""Traits that are well formed, but that the engine would skip or replace without a word."""

from editor_backend.contract.base import Json
from editor_backend.errors import brief, coded, did_you_mean
from editor_backend.jsontext.values import as_object, dig
from editor_backend.scene.library import Library

# Setting or removing one of these can make a trait unusable.
DECIDING_TRAITS = frozenset(
    ("Collider3D", "Renderable3D", "SkeletalAnimator", "SkinnedModel", "AnimationLibrary")
)
MESH_SHAPES = ("convex", "trimesh")
_MESH_HOLDERS = ("Collider3D", "Renderable3D")
_LISTED_CLIPS = 8


def collider_mesh(traits: Json) -> object:
    """The GUID of the mesh that a convex or trimesh collider is made of, if there is one."""
    return next(
        filter(None, (as_object(traits.get(name)).get("mesh") for name in _MESH_HOLDERS)), ""
    )


def unusable_traits(traits: Json, library: Library) -> dict[str, str]:
    """What is wrong, under a key that stays the same while the same thing is."""
    faults = {}
    shape, mesh = as_object(traits.get("Collider3D")).get("shape"), collider_mesh(traits)
    if shape in MESH_SHAPES and not (mesh and type(mesh) is str):
        faults["collider"] = coded(
            "collider_needs_mesh",
            f"a {shape} Collider3D needs a mesh on its own entity, and there is none, so the "
            "engine would skip it. fit-colliders puts colliders where the meshes are",
            shape=shape,
        )
    clip = as_object(traits.get("SkeletalAnimator")).get("clip")
    clips = _clips_of(traits, library) if clip and type(clip) is str else None
    if clips is not None and clip not in clips:
        listed = ", ".join(map(brief, clips[:_LISTED_CLIPS])) or "none"
        more = f" and {len(clips) - _LISTED_CLIPS} more" if len(clips) > _LISTED_CLIPS else ""
        hint = did_you_mean(str(clip), clips)
        faults[f"clip {clip}"] = f"its model has no clip {brief(clip)}.{hint} It has {listed}{more}"
    return faults


def _clips_of(traits: Json, library: Library) -> list[str] | None:
    """None if they can't be known: the model was never imported, or it borrows clips."""
    animator, borrowed = (
        as_object(traits.get(n)) for n in ("SkeletalAnimator", "AnimationLibrary")
    )
    if animator.get("animSet") or borrowed.get("animSets"):
        return None
    sidecar = library.assets.get(str(dig(traits, ("SkinnedModel", "model"))))
    clips = dig(sidecar.data, ("rig", "clips")) if sidecar else None
    return [clip for clip in clips if type(clip) is str] if type(clips) is list else None
