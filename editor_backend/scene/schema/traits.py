"""The known traits: their fields, types and defaults."""

import math

from editor_backend.scene.schema.building import BUILDING_TRAITS
from editor_backend.scene.schema.engine import ENGINE_TRAITS
from editor_backend.scene.schema.fields import (
    FARTHEST,
    Field,
    Trait,
    asset,
    choice,
    color,
    each,
    field_like,
    positive,
    runtime,
    share,
    size,
    trait,
)

__all__ = [
    "IDENTITY_POSE",
    "STRUCTURE_TRAITS",
    "TRAITS",
    "Field",
    "Trait",
    "field_like",
]

# fmt: off
TRAITS: dict[str, Trait] = {
    "Transform": trait(
        "Local pose: metres, Y up, radians in Euler order XYZ.",
        **each("x y z", Field("number", 0, min=-FARTHEST, max=FARTHEST, unit="m")),
        **each("rx ry rz", Field("number", 0, min=-FARTHEST, max=FARTHEST, unit="rad")),
        **each("sx sy sz", Field("number", 1, min=-FARTHEST, max=FARTHEST)),
    ),
    "EntityAttributes": trait(
        "Name and place in the hierarchy. isActive is inherited.",
        name="", isActive=True, sortOrder=0, parentId=Field("parent"),
        layer=choice("", "3d", "2d", "ui"), guid=Field("string"), editorFolder="",
    ),
    "Camera": trait(
        "Looks along its local -Z. fov is vertical, in degrees.",
        projection=choice("perspective", "orthographic"),
        fov=Field("number", 30, above=0, max=179, unit="deg"), orthoSize=positive(5, "m"),
        near=Field("number", 0.1, min=0, below="far", unit="m"), far=positive(500, "m"),
        overlayDistance=3, clearColor=color(0),
    ),
    "Light": trait(
        "With a target of all zeros it aims along its local -Z. A point's or spot's intensity is "
        "in candela: try 50. renderingLayerMask pairs lights with shapes in the game; pictures "
        "ignore it.",
        lightType=choice("directional", "ambient", "point", "spot"), color=color(),
        intensity=size(1), targetX=0, targetY=0, targetZ=0, distance=size(0, "m"),
        angle=Field("number", 0.5, min=0, max=math.pi, unit="rad"), penumbra=share(0),
        castShadow=False,
    ).extended(
        shadowMapSize=positive(2048), shadowCameraSize=positive(16), shadowBias=-0.0003,
        shadowNormalBias=0.008, shadowRadius=size(4), showShadowFrustum=False, renderingLayerMask=1,
    ),
    "Renderable3DPrimitive": trait(
        "A built-in shape, centred on the entity. color shows only without a material.",
        mesh=choice("cube", "box", "sphere", "cylinder", "cone", "plane", "torus", "capsule"),
        color=color(), size=Field("number", 1, above=0, max=FARTHEST, unit="m"),
        material=asset("material"), isVisible=True,
    ).extended(renderingLayerMask=1),
    "Renderable3D": trait(
        "A mesh asset, by GUID.", mesh=asset("mesh"), material=asset("material"), isVisible=True,
    ).extended(renderingLayerMask=1),
    "Renderable2D": trait(
        "sprite is a GUID, circle, square or triangle. width and height are half extents, Y down.",
        sprite=asset("sprite"), color=color(), opacity=share(1), width=size(20), height=size(20),
        pivotX=0.5, pivotY=0.5, flipX=False, flipY=False, isVisible=True,
    ).extended(
        material=asset("shader"), keepAspect=False, orderInLayer=0,
        blendMode=choice("normal", "add", "multiply", "screen"),
    ),
    "ParticleEmitter": trait(
        "Plays a particle effect, by GUID.", effect=asset("particle"), playOnStart=True,
        playbackSpeed=size(1), speedScale=size(1), isVisible=True,
    ),
    "Animator": trait(
        "clips is a JSON string of {name, clip GUID} rows, and clip is the name that plays.",
        clips="[]", clip="", time=size(0, "s"), speed=1, playing=True, loop=True,
    ).extended(
        fadeDuration=size(0, "s"),
        **runtime(activeClip="", fadeFrom="", fadeFromTime=0, fadeElapsed=0),
    ),
    "Director": trait(
        "Plays a timeline, by GUID.",
        timeline=asset("timeline"), time=size(0, "s"), speed=1, playing=True, loop=False,
    ).extended(**runtime(lastTime=0, started=False)),
    "Baked": trait(
        "Marks the baked buildings of a scene. At that scene's origin, only the game shows them.",
        scene="",
    ),
    "PrefabInstance": trait(
        "Marks an instance. The prefab actions keep it.",
        source=Field("string"), localId=Field("integer"), rootInstanceId=Field("parent"),
        parentLocalId=Field("integer"),
    ),
}
# fmt: on
TRAITS |= BUILDING_TRAITS | ENGINE_TRAITS

IDENTITY_POSE = TRAITS["Transform"].defaults
STRUCTURE_TRAITS = frozenset(("Site", "Building", "Level", "Camera", "Light"))
