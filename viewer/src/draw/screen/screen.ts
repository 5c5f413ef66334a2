// The game's UI, built of HTML as the game builds it. The page lays it over its view, and a picture
// has the browser turn it into pixels.

import type { Placement } from "../../scene/layout";
import { type Fields, fields, number, text } from "../../scene/values";
import type { Cutout } from "../art/cutouts";
import type { Font } from "../art/fonts";
import { dataUrlOf } from "../bitmaps";
import type { Content } from "../content/content";
import { paintCanvas } from "./canvas";
import { type Style, styleOf } from "./styles";
import type { Widget } from "./widgets";

const VIEW: Style = {
  all: "initial",
  position: "absolute",
  inset: "0",
  overflow: "hidden",
  containerType: "size",
  fontFamily: "system-ui, -apple-system, sans-serif",
  colorScheme: "light",
  pointerEvents: "none",
};
const FILLS: Style = { position: "absolute", inset: "0" };
const IMAGE_SIZES = new Map<unknown, string>([
  ["contain", "contain"],
  ["fill", "100% 100%"],
  ["none", "auto"],
]);
const LARGEST_CANVAS = 4096;
/** What XML can't hold. */
const UNWRITABLE = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

const addresses = new WeakMap<HTMLCanvasElement, string>();

export class Screen {
  /** Fills the element that it is put in. The page's own styles don't reach inside. */
  readonly element = styled("div", { ...FILLS, pointerEvents: "none" });
  private readonly view = styled("div", VIEW);
  private builtAt = -1;

  constructor(private readonly content: Content) {
    this.element.inert = true;
    this.element.attachShadow({ mode: "open" }).append(this.view);
  }

  /** For the page, whose 2D things stand in the world: nothing that holds a canvas covers them. */
  update(oldEngine: boolean): void {
    if (this.builtAt === this.content.widgets.version) return;
    this.builtAt = this.content.widgets.version;
    for (const [{ traits }, element] of this.build(oldEngine)) {
      let holder = traits.Canvas2D ? element : null;
      for (; holder; holder = holder.parentElement) holder.style.background = "none";
    }
  }

  /** Lays the UI and its canvases over a picture. Returns the canvases that have no room. */
  async paintOnto(pen: CanvasRenderingContext2D, oldEngine: boolean) {
    const { width, height } = pen.canvas;
    const size = { width: `${width}px`, height: `${height}px` };
    Object.assign(this.element.style, { ...size, position: "fixed", left: "-10000px" });
    // A canvas learns its size only from the layout of a document.
    document.body.append(this.element);
    const problems = [...this.build(oldEngine)].flatMap(([placed, element]) => {
      const reason = placed.canvas === placed && this.mount(placed, element);
      return reason ? { node: placed.node, reason } : [];
    });
    this.element.remove();
    const html = new XMLSerializer().serializeToString(this.view).replace(UNWRITABLE, "");
    const fonts = new Set(
      [...this.content.widgets.byOwner.values()].flatMap(({ font }) => font ?? []),
    );
    const faces = await Promise.all([...fonts].map(faceOf));
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
      <style>${faces.join("")}</style>
      <foreignObject width="100%" height="100%">${html}</foreignObject></svg>`;
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    pen.drawImage(image, 0, 0);
    return problems;
  }

  private build(oldEngine: boolean): Map<Placement, HTMLElement> {
    const widgets = this.content.widgets.byOwner;
    const elements = new Map<Placement | undefined, HTMLElement>();
    this.view.replaceChildren();
    for (const [placed, widget] of [...widgets].sort(([a], [b]) => a.node.index - b.node.index)) {
      const element = elementOf(placed, widget, oldEngine);
      (elements.get(placed.parent) ?? this.view).append(element);
      elements.set(placed, element);
    }
    return elements as Map<Placement, HTMLElement>;
  }

  /** Draws a canvas into its element, or says why it can't. */
  private mount(canvas: Placement, element: HTMLElement): string | undefined {
    const surface = styled("div", { width: "100%", height: "100%", visibility: "visible" });
    element.prepend(surface);
    const [width, height] = [surface.clientWidth, surface.clientHeight];
    if (width === 0 || height === 0 || Math.max(width, height) > LARGEST_CANVAS) {
      const reason = `Its 2D things aren't drawn: its box is ${width} by ${height} pixels.`;
      return element.checkVisibility() ? reason : undefined;
    }
    const sprites = this.content.pen.sprites
      .ordered()
      .filter(({ owner }) => owner.canvas === canvas);
    const painted = paintCanvas(fields(canvas.traits.Canvas2D), sprites, width, height);
    surface.style.backgroundImage = cssAddress(painted);
    return undefined;
  }
}

function styled<Tag extends "div" | "input">(tag: Tag, style: Style) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(style))
    if (value) Reflect.set(element.style, name, value);
  return element;
}

function elementOf(placed: Placement, { image, font }: Widget, oldEngine: boolean): HTMLElement {
  const values = fields(placed.traits.UIElement);
  const style = styleOf(placed.traits, oldEngine);
  if (font) style.fontFamily = font.family;
  if (values.isVisible === false) style.display = "none";
  style.visibility = placed.included ? "visible" : "hidden";
  if (image && !image.edges) {
    const size = IMAGE_SIZES.get(values.imageMode) ?? "cover";
    style.backgroundImage = cssAddress(image.canvas);
    Object.assign(style, {
      backgroundSize: size,
      backgroundPosition: "center",
      backgroundRepeat: "no-repeat",
    });
  }
  if (values.elementType === "input" || values.elementType === "range")
    return control(values, style);
  const element = styled("div", image?.edges ? { ...style, isolation: "isolate" } : style);
  if (image?.edges) element.append(nineSliced(image, image.edges));
  if (!placed.traits.Canvas2D) element.append(text(values.text));
  return element;
}

function control(values: Fields, style: Style): HTMLElement {
  const input = styled("input", style);
  input.placeholder = text(values.placeholder);
  if (values.elementType === "range") {
    input.type = "range";
    input.min = input.defaultValue = `${number(values.rangeMin, 0)}`;
    input.max = `${number(values.rangeMax, 100)}`;
  }
  return input;
}

function nineSliced({ canvas }: Cutout, { inImage, onScreen }: NonNullable<Cutout["edges"]>) {
  const widths = onScreen.map((edge) => `${edge}px`).join(" ");
  const borderImage = `${cssAddress(canvas)} ${inImage.join(" ")} fill / ${widths}`;
  return styled("div", { ...FILLS, zIndex: "-1", borderImage });
}

function cssAddress(canvas: HTMLCanvasElement): string {
  const address = addresses.get(canvas) ?? `url(${canvas.toDataURL()})`;
  addresses.set(canvas, address);
  return address;
}

/** An SVG image sees no font but the system's and those that are written into it. */
async function faceOf({ family, file = new Blob() }: Font): Promise<string> {
  return `@font-face{font-family:${family};src:url(${await dataUrlOf(file)})}`;
}
