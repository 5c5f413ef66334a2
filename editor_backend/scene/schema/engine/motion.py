"""Animation, time and sound."""

from editor_backend.scene.schema.fields import (
    ENTITY,
    Field,
    asset,
    choice,
    positive,
    runtime,
    size,
)
from editor_backend.scene.schema.fields import engine_trait as trait

# fmt: off
TRAITS = {
    "Rotate3D": trait("Spins about an axis.", axis=choice("x", "y", "z", default="y"), speed=1),
    "SkeletalAnimator": trait(
        "Plays a rigged model's animation, by its name.", clip="", animSet=asset("animset"),
        playing=True, speed=1, loop=True, fadeDuration=size(0, "s"),
        **runtime(activeClip="", time=0, normalizedTime=0, weight=0, effectivePaused=False),
    ),
    "AnimationLibrary": trait(
        "Lends other models' animations.",
        animSets=Field("array", []), retarget=False, boneMaps=Field("object", {}),
    ),
    "Bone": trait("Stands for the glTF node of this name.", name=""),
    "Bone2D": trait("Stands for a 2D rig's bone.", name=""),
    "BoneAttachment": trait("Follows a bone of another entity.", target=ENTITY, bone=""),
    "SpriteAnimator": trait(
        "Plays a sprite animation.",
        clipSet=asset("spriteanim"), clip="", time=size(0, "s"), playing=True,
    ),
    "CharacterAnimator2D": trait(
        "Picks a sprite clip by how the character moves.",
        idleClip="idle", walkClip="walk", jumpClip="jump", moveThreshold=size(0.05), flip=True,
    ),
    "TextAnimation": trait(
        "Moves a text's letters.",
        effect=choice("none", "typewriter", "wave", "bounce", "jitter", "fade", "rainbow"),
        speed=size(1), amplitude=size(0.1), frequency=1, loop=True, fadeIn=True,
    ),
    "OnSequence": trait("Actions for a timeline's start and end.", onStart="", onEnd=""),
    "Time": trait(
        "The game's clock.", timeScale=1,
        **runtime(delta=0, elapsed=0, frame=0, smoothedDelta=0, smoothedElapsed=0),
    ),
    "Paused": trait("A tag: the entity stands still."),
    "Persistent": trait("A tag: the entity outlives a change of scene."),
    "AudioListener": trait("Where sound is heard.", enabled=True),
    "AudioSource": trait(
        "Plays a sound.", clip=asset("audio"), volume=size(1), pitch=positive(1),
        bus=choice("master", "music", "sfx", "ui", default="sfx"), loop=False, autoplay=False,
        playOnCue="", clips="", crossfadeSec=size(0, "s"), spatial=False, refDistance=size(1, "m"),
        maxDistance=size(50, "m"), rolloff=size(1), **runtime(playing=False),
    ),
}
# fmt: on
