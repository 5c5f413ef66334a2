// The entities that make up the game's UI, with the images and fonts that they use.
import type { Placement } from "../../scene/layout";
import { fields, text } from "../../scene/values";
import type { Cutout } from "../art/cutouts";
import type { Font } from "../art/fonts";
import type { Uses } from "../art/uses";

export interface Widget {
  image: Cutout | undefined;
  font: Font | undefined;
}

export class Widgets {
  readonly byOwner = new Map<Placement, Widget>();
  /** Rises with each change. */
  version = 0;

  update(placed: Placement, isOn: boolean, uses: Uses): void {
    const { RenderableUI, UIElement } = placed.traits;
    if (this.byOwner.delete(placed)) this.version++;
    if (!(isOn && RenderableUI && UIElement)) return;
    const { imageSrc, fontFamily, fontWeight } = fields(UIElement);
    const family = [text(fontFamily), fontWeight === "bold"];
    this.byOwner.set(placed, {
      image: imageSrc ? uses.take(placed, "cutout", imageSrc).value : undefined,
      font: fontFamily ? uses.take(placed, "family", family).value : undefined,
    });
    this.version++;
  }
}
