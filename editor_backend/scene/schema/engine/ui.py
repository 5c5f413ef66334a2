"""The 2D canvas and the user interface."""

from typing import Any

from editor_backend.scene.schema.fields import ENTITY, Field, asset, choice, color, each, share
from editor_backend.scene.schema.fields import engine_trait as trait


def _lengths(names: str, unit: str) -> dict[str, Any]:
    """Each length has a second field for its unit."""
    units = choice("px", "%", "vw", "vh", "vmin", "vmax", default=unit)
    return {key: field for n in names.split() for key, field in ((n, 0), (f"{n}Unit", units))}


_EDGES = ("top", "bottom", "left", "right")
_ENDS = ("flex-start", "center", "flex-end")

# fmt: off
TRAITS = {
    "Canvas2D": trait(
        "Draws the Renderable2D entities below it.", referenceWidth=1080, referenceHeight=1920,
        scaleMode=choice("fitH", "fitW", "contain", "cover", "fill", "none"),
    ),
    "RenderableUI": trait("A tag: the entity is part of the interface."),
    "UIElement": trait(
        "A box of the interface, laid out as CSS flex boxes are.",
        text="", elementType=choice("div", "input", "range"), isVisible=True, opacity=share(1),
        **_lengths("width height", "%"), **_lengths("minWidth maxWidth minHeight maxHeight", "px"),
        **_lengths(" ".join(f"padding{e.title()} margin{e.title()}" for e in _EDGES), "%"),
        flexDirection=choice("column", "row"), flexWrap=choice("nowrap", "wrap"), flexShrink=1,
        justifyContent=choice(*_ENDS, "space-between", "space-around"),
        alignItems=choice("stretch", *_ENDS), alignSelf=choice("auto", "stretch", *_ENDS),
        overflow=choice("visible", "hidden", "scroll"),
        **each("gap flexGrow zIndex borderRadius borderWidth", 0),
        backgroundColor=color(0), backgroundOpacity=share(0), borderColor=color(0x333333),
        fontFamily="", fontSize=16, fontWeight=choice("normal", "bold"), textColor=color(),
        fontStyle=choice("normal", "italic"), textAlign=choice("left", "center", "right"),
        textOverflow=choice("clip", "ellipsis"), **each("lineHeight letterSpacing maxLines", 0),
        **each("textShadowColor textStrokeColor", color(0)),
        **each("borderOpacity textOpacity textShadowOpacity textStrokeOpacity", share(1)),
        **each("textShadowOffsetX textShadowOffsetY textShadowBlur textStrokeWidth", 0),
        imageSrc=asset("sprite"), imageMode=choice("cover", "contain", "fill", "none"),
        placeholder="", rangeMin=0, rangeMax=100, rangeStep=1,
    ),
    "UIAnchor": trait(
        "Pins a box to its parent's edges.",
        anchor=choice(
            "stretch", "center", "h-stretch", "v-stretch", *_EDGES,
            *(f"{edge}-stretch" for edge in _EDGES),
            *(f"{row}-{side}" for row in _EDGES[:2] for side in _EDGES[2:]),
        ),
        **_lengths(" ".join(_EDGES), "px"), **each("pivotX pivotY zIndex", 0), safeArea=True,
    ),
    "UIAction": trait("What events of a box do.", bindings=Field("array", [])),
    "UIBinding": trait(
        "Shows the game's state in a box.",
        **each("textBinding inputBinding visibleBinding visibleValue", ""),
        visibleOp=choice("", "==", "!=", ">", ">=", "<", "<="), highlightTarget=ENTITY,
        **each("highlightComponent highlightProperty highlightValue", ""),
        **each("highlightColor highlightTextColor", color(-1)),
    ),
    "UIFocusable": trait(
        "Can be reached by keys or a pad.", focusable=True, focusOrder=0, focusScope="",
        autoFocus=False, **each("navUp navDown navLeft navRight", ENTITY),
    ),
}
# fmt: on
