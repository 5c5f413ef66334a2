// The CSS that the game gives a UI element.
import { cssColor, type Fields, fields, number, text } from "../../scene/values";

export type Style = Record<string, string>;

const SIDES = ["Top", "Right", "Bottom", "Left"];
/** Units of the game's view become those of the element that stands for it. */
const UNITS = new Map<unknown, string>([
  ["%", "%"],
  ["px", "px"],
  ...["w", "h", "min", "max"].map((of) => [`v${of}`, `cq${of}`] as const),
]);
const WORDS = "flexDirection flexWrap justifyContent alignItems alignSelf".split(" ");

/** A length with its unit. In the game 0 means that it isn't set. */
function length(values: Fields, name: string, usualUnit = "px"): string {
  const value = number(values[name], 0);
  return value ? `${value}${UNITS.get(values[`${name}Unit`]) ?? usualUnit}` : "";
}

/** With `oldEngine`, an anchor's offsets are read as Modoki 0.3.0 reads them. */
export function styleOf(traits: Fields, oldEngine: boolean): Style {
  const values = fields(traits.UIElement);
  const style: Style = {
    position: "relative",
    display: "flex",
    boxSizing: "border-box",
    flexDirection: "column",
    flexGrow: `${number(values.flexGrow, 0)}`,
    flexShrink: `${number(values.flexShrink, 1)}`,
    zIndex: `${number(values.zIndex, 0) || ""}`,
    overflow: values.overflow === "scroll" ? "auto" : text(values.overflow),
    opacity: `${number(values.opacity, 1)}`,
  };
  for (const name of WORDS) if (values[name]) style[name] = text(values[name]);
  const spacings = SIDES.flatMap((side) => [`padding${side}`, `margin${side}`]);
  for (const name of ["width", "height", ...spacings]) style[name] = length(values, name, "%");
  for (const name of ["minWidth", "maxWidth", "minHeight", "maxHeight", "gap", "borderRadius"]) {
    style[name] = length(values, name);
  }
  const backing = number(values.backgroundOpacity, 0);
  if (backing > 0) style.backgroundColor = cssColor(values.backgroundColor, backing, 0);
  if (values.borderWidth) {
    const color = cssColor(values.borderColor, number(values.borderOpacity, 1), 0x333333);
    style.border = `${length(values, "borderWidth")} solid ${color}`;
  }
  if (values.text || values.elementType === "input") Object.assign(style, lettering(values));
  if (values.elementType === "range") style.accentColor = cssColor(values.textColor, 1);
  if (traits.UIAnchor) Object.assign(style, anchoring(fields(traits.UIAnchor), oldEngine));
  const [turn, scale] = [number(values.rotation, 0), number(values.scale, 1)];
  if (turn !== 0 || scale !== 1) {
    style.transform = `${style.transform ?? ""} rotate(${turn}deg) scale(${scale})`;
  }
  return style;
}

function lettering(values: Fields): Style {
  const ink = (name: string, fallback: number) =>
    cssColor(values[`${name}Color`], number(values[`${name}Opacity`], 1), fallback);
  const style: Style = {
    fontFamily: text(values.systemFont) || text(values.fontFamily),
    fontSize: length(values, "fontSize") || "16px",
    fontWeight: text(values.fontWeight),
    fontStyle: text(values.fontStyle),
    textAlign: text(values.textAlign, "left"),
    lineHeight: length(values, "lineHeight"),
    letterSpacing: length(values, "letterSpacing"),
    color: ink("text", 0xffffff),
  };
  const shadow = ["OffsetX", "OffsetY", "Blur"].map((name) => length(values, `textShadow${name}`));
  if (shadow.some(Boolean)) {
    style.textShadow = `${shadow.map((size) => size || 0).join(" ")} ${ink("textShadow", 0)}`;
  }
  if (values.textStrokeWidth) {
    style.webkitTextStroke = `${length(values, "textStrokeWidth")} ${ink("textStroke", 0)}`;
    style.paintOrder = "stroke fill";
  }
  const lines = number(values.maxLines, 0);
  const clipped = { overflow: "hidden", textOverflow: text(values.textOverflow) };
  if (lines > 0) {
    const clamped = { webkitLineClamp: `${lines}`, webkitBoxOrient: "vertical" };
    return { ...style, ...clipped, ...clamped, display: "-webkit-box" };
  }
  return values.textOverflow === "ellipsis"
    ? { ...style, ...clipped, whiteSpace: "nowrap" }
    : style;
}

/** Where an anchor is on each axis, as a share of the parent. Null is stretched. */
function pointOf(anchor: string): [x: number | null, y: number | null] {
  const along = (low: string, high: string, stretches: RegExp) => {
    if (anchor === "stretch" || stretches.test(anchor)) return null;
    return anchor.includes(low) ? 0 : anchor.includes(high) ? 1 : 0.5;
  };
  return [
    along("left", "right", /^(top|bottom|h)-stretch$/),
    along("top", "bottom", /^(left|right|v)-stretch$/),
  ];
}

function anchoring(values: Fields, oldEngine: boolean): Style {
  const style: Style = { position: "absolute" };
  for (const side of SIDES) style[`margin${side}`] = "";
  if (values.zIndex) style.zIndex = `${values.zIndex}`;
  const [x, y] = pointOf(text(values.anchor, "stretch"));
  const axes = [
    [x, "left", "right", "width", number(values.pivotX, 0)],
    [y, "top", "bottom", "height", number(values.pivotY, 0)],
  ] as const;
  const pivots = axes.map(([point, near, far, size, pivot]) => {
    const [nearOffset, farOffset] = [length(values, near) || "0px", length(values, far) || "0px"];
    style[near] = `calc(${100 * (point ?? 0)}% + ${nearOffset} - ${farOffset})`;
    if (point !== null) return 100 * pivot;
    style[size] = "";
    style[far] = oldEngine ? "0px" : farOffset;
    if (!oldEngine) style[near] = nearOffset;
    return 0;
  });
  style.transformOrigin = pivots.map((pivot) => `${pivot}%`).join(" ");
  if (pivots.some(Boolean)) style.transform = `translate(${pivots.map((pivot) => `${-pivot}%`)})`;
  return style;
}
