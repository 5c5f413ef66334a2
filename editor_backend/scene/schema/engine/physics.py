"""Bodies, colliders, joints and trigger zones, in 3D (metres) and 2D (pixels)."""

from editor_backend.scene.schema.fields import (
    ENTITY,
    asset,
    choice,
    color,
    each,
    positive,
    runtime,
    share,
    size,
)
from editor_backend.scene.schema.fields import engine_trait as trait

# fmt: off
_BODY = dict(
    bodyType=choice("dynamic", "static", "kinematic"), gravityScale=1,
    **each("linearDamping angularDamping", size(0)), fixedRotation=False, ccd=False, canSleep=True,
    **runtime(vx=0, vy=0, isSleeping=False),
)
_CONTACT = dict(
    density=size(1), friction=size(0.5), restitution=share(0), isSensor=False,
    physicsLayer="Default", **each("collisionGroups collisionMask", 0xFFFF),
)
_JOINT = dict(
    entityA=ENTITY, entityB=ENTITY, **each("anchorAX anchorAY anchorBX anchorBY", 0),
    stiffness=size(50), damping=size(5), **each("limitsEnabled motorEnabled", False),
    **each("limitMin limitMax motorTargetVel motorTargetPos", 0),
    motorStiffness=size(0), motorDamping=size(1),
)
_JOINTS = ("spring", "revolute", "prismatic", "fixed", "rope")
_WALKER = dict(
    gravityScale=1, maxSlopeClimbDeg=size(46, "deg"), minSlopeSlideDeg=size(30, "deg"),
    **each("autostepHeight autostepMinWidth snapToGroundDist", size(0)),
    **runtime(moveX=0, velY=0, jump=False, grounded=False, readbackReady=False),
)
_ON_CONTACT = trait("Actions for when a contact begins and ends.", onEnter="", onExit="")
_ON_ZONE = trait("Actions for when an occupant enters and leaves.", onEnter="", onExit="")
_TRIGGER, _TRIGGER_COLOR = "A region that notices each ZoneOccupant.", color(3718648)

TRAITS = {
    "Physics3D": trait(
        "The 3D world's gravity.",
        gravityX=0, gravityY=-9.81, gravityZ=0, unitsPerMeter=positive(1),
    ),
    "Physics2D": trait(
        "The 2D world's gravity.", gravityX=0, gravityY=9.81, pixelsPerMeter=positive(100),
    ),
    "RigidBody3D": trait(
        "Takes part in 3D physics.", **_BODY, **runtime(vz=0, avx=0, avy=0, avz=0),
        **each("lockRotX lockRotY lockRotZ lockTransX lockTransY lockTransZ", False),
    ),
    "RigidBody2D": trait("Takes part in 2D physics.", **_BODY, **runtime(angularVel=0)),
    "Collider3D": trait(
        "The shape that 3D physics sees.",
        shape=choice("box", "sphere", "capsule", "cylinder", "cone", "convex", "trimesh"),
        **each("radius halfW halfH halfD halfHeight", size(0.5, "m")), mesh=asset("mesh"),
        **_CONTACT,
    ),
    "Collider2D": trait(
        "The shape that 2D physics sees.",
        shape=choice("box", "circle", "capsule", "polygon", "polyline", "concave"),
        **each("radius halfW halfH", size(50)), points="", **_CONTACT,
    ),
    "Joint3D": trait(
        "Ties two 3D bodies together.", type=choice("spherical", *_JOINTS), **_JOINT,
        length=size(1, "m"), **each("anchorAZ anchorBZ axisX axisZ", 0), axisY=1,
    ),
    "Joint2D": trait(
        "Ties two 2D bodies together.", type=choice(*_JOINTS), **_JOINT,
        length=size(100), axisX=1, axisY=0,
    ),
    "CharacterController3D": trait(
        "Walks and jumps in 3D.",
        speed=size(5), jumpSpeed=size(6), skin=size(0.02), **_WALKER, **runtime(moveZ=0),
    ),
    "CharacterController2D": trait(
        "Walks and jumps in 2D.", speed=size(300), jumpSpeed=size(650), skin=size(2), **_WALKER,
    ),
    "Zone3D": trait(
        _TRIGGER, color=_TRIGGER_COLOR,
        shape=choice("sphere", "circle", "cylinder", "capsule", "box", "plane"),
    ),
    "Zone2D": trait(_TRIGGER, shape=choice("circle", "box", "capsule"), color=_TRIGGER_COLOR),
    "ZoneOccupant": trait("A tag: Zone3D and Zone2D notice this entity."),
    **each("OnCollision3D OnCollision2D", _ON_CONTACT),
    **each("OnZone3D OnZone2D", _ON_ZONE),
}
# fmt: on
