"""Models, sprites, text, atmosphere and post-processing."""

from editor_backend.scene.schema.fields import Field, asset, choice, color, each, share, size
from editor_backend.scene.schema.fields import engine_trait as trait

# fmt: off
_CUT_OUT = {"alphaTest": share(0.5), "pixelsPerUnit": size(100)}
_LETTERING = dict(
    color=color(), opacity=1, align=choice("left", "center", "right", default="center"),
    maxWidth=size(0), lineSpacing=size(1), letterSpacing=0, **each("anchorX anchorY", share(0.5)),
    **each("outlineColor glowColor shadowColor", color(0)), outlineOpacity=1,
    **each("weight outlineWidth glowSize glowStrength shadowSoftness", size(0)),
    shadowOpacity=share(0), **each("shadowOffsetX shadowOffsetY", 0.05), isVisible=True,
)

TRAITS = {
    "ModelSource": trait(
        "Records which model was imported. It draws nothing.",
        glbPath=asset("model"), postprocessor="none", prefix="",
    ),
    "SkinnedModel": trait("Draws a whole rigged model.", model=asset("model"), isVisible=True),
    "SkinnedMeshRenderer": trait(
        "Replaces the materials of one glTF node, by their names.",
        node="", materials=Field("object", {}), visible=True,
    ),
    "SkinnedSprite2D": trait(
        "Draws a 2D rig.", rig=asset("rig2d"), color=color(), opacity=share(1),
        flipX=False, flipY=False, isVisible=True,
    ),
    "MaterialInstance": trait("Changes a material for one entity.", overrides=Field("array", [])),
    "Tint": trait("Mixes a colour into what is drawn.", color=color(), amount=share(0.5)),
    "Billboard3D": trait(
        "A sprite that turns to the camera.", mode=choice("cylindrical", "spherical"),
        anchor=choice("bottom", "center"), **_CUT_OUT,
    ),
    "FlatSprite3D": trait("A sprite that lies in the world.", **_CUT_OUT),
    "Text2D": trait(
        "Text on a canvas.", text="Text", font=asset("font"), fontSize=size(32), **_LETTERING,
        orderInLayer=0,
    ),
    "Text3D": trait(
        "Text in the world.", text="Text", font=asset("font"), fontSize=size(1), **_LETTERING,
        billboard=False,
    ),
    "FlameMesh": trait(
        "A jet of flame.", radius=size(0.17), length=size(1.3), lengthScale=size(1),
        radialSegments=size(16), innerScale=share(0.5), innerLength=share(0.62),
        softness=share(0.45), flowSpeed=1.5, colorWaver=share(0.15), additive=False, afterNPR=True,
        outerColor=color(2068479), outerTipColor=color(2377672), outerAlpha=share(0.4),
        outerIntensity=size(1.2), innerColor=color(15398655), innerTipColor=color(5092607),
        innerAlpha=share(0.9), innerIntensity=size(1.6),
    ),
    "Environment": trait(
        "Lights the scene with an HDR image.", hdrPath=asset("environment"), intensity=1,
        showAsBackground=False, backgroundIntensity=1, backgroundBlurriness=0,
    ),
    "Fog": trait(
        "Fades what is far or low.", enabled=False, mode=choice("linear", "exponential", "height"),
        color=color(11056320), near=size(10), far=size(100), density=size(0.02), height=10,
    ),
    "CameraFrame": trait(
        "A box that the camera keeps in view.", active=True,
        mode=choice("contain", "fitWidth", "fitHeight"), autoAim=False, continuous=False,
        **each("marginTop marginBottom marginLeft marginRight", size(0.06)),
        anchorV=choice("off", "bottom", "center", "top"),
        anchorH=choice("off", "left", "center", "right"),
        **each("anchorPosV anchorPosH", share(0.5)), blendTime=size(0, "s"),
        blendEase=choice(
            "linear", "quadIn", "quadOut", "quadInOut", "cubicInOut", default="quadInOut"
        ),
    ),
    "AmbientOcclusionPostFX": trait(
        "Darkens creases.", enabled=False, radius=size(0.25), intensity=size(1),
    ),
    "BloomPostFX": trait(
        "Makes bright things glow.",
        enabled=False, strength=size(0.8), radius=size(0.6), threshold=size(0),
    ),
    "DepthOfFieldPostFX": trait(
        "Blurs what is out of focus.",
        enabled=False, focusDistance=size(10, "m"), focalLength=size(1), bokehScale=size(1),
    ),
    "VignettePostFX": trait(
        "Darkens the picture's edges.", enabled=False, intensity=size(0.4), smoothness=size(0.5),
    ),
    "NPRPostFX": trait(
        "Draws outlines, as in ink.", enabled=False,
        fillMode=choice("flat", "grayscale", default="grayscale"), depthThreshold=size(0.005),
        normalThreshold=size(0.4), colorThreshold=size(0.15), grayscaleGamma=size(0.7),
        grayscaleLift=size(0.3), **each("lineThickness lineStrength superSampleScale", size(1)),
        fxaa=True, fxaaEdgeThreshold=size(0.125), fxaaEdgeThresholdMin=size(0.0312),
        fxaaBlendStrength=size(4),
    ),
}
# fmt: on
