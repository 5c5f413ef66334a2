// Asks how to lay out many instances: in a grid, along a line or scattered.
import { Box3 } from "three";
import type { Params } from "../../live/api";
import { act, faultOf } from "../../live/calls";
import { assets } from "../../live/catalog";
import { refTo } from "../../live/edits";
import { homeOf } from "../../live/edits/landing";
import { ask, type FormField, notify } from "../../live/notices";
import { counted } from "../../live/words";
import { type Node, nameOf } from "../../scene/tree";
import { rounded } from "../../scene/values";
import { floorPoint, placementOf } from "../../space/places";
import { openMenu } from "../kit/menu";

type Pattern = Pick<Params<"place">, "grid" | "along" | "scatter">;
/** The lowest x and z, then the highest. */
type Area = [number, number, number, number];

/** What the person typed can't be read. The message says what to type. */
class Unreadable extends Error {}

/** Reads the dialog's fields, which go by their labels. */
class FormReader {
  constructor(private readonly form: FormData) {}

  isOn(label: string): boolean {
    return this.form.has(label);
  }

  /** Undefined if the field is empty. */
  numbers(label: string, count?: number): number[] | undefined {
    const words = String(this.form.get(label)).match(/[^\s,;]+/g);
    return words ? this.checked(label, words.map(Number), count) : undefined;
  }

  needed(label: string, count?: number): number[] {
    return this.checked(label, this.numbers(label) ?? [Number.NaN], count);
  }

  points(label: string): number[][] {
    const numbers = this.needed(label);
    if (numbers.length % 2) throw new Unreadable(`${label} takes an x and a z for each point.`);
    return numbers.flatMap((_, at) => (at % 2 ? [] : [numbers.slice(at, at + 2)]));
  }

  private checked(label: string, numbers: number[], count = numbers.length): number[] {
    if (numbers.length === count && numbers.every(Number.isFinite)) return numbers;
    throw new Unreadable(`${label} takes ${counted(count, "number")}.`);
  }
}

interface Layout {
  label: string;
  fields(area: Area): FormField[];
  read(form: FormReader): Pattern;
}

const LAYOUTS: Layout[] = [
  {
    label: "In a grid",
    fields: ([x, z]) => [
      { label: "First x, z", value: `${x}, ${z}` },
      { label: "Columns, rows", value: "4, 4" },
      { label: "Step x, z", value: "", placeholder: "The prefab's size" },
    ],
    read: (form) => ({
      grid: {
        origin: form.needed("First x, z", 2),
        count: form.needed("Columns, rows", 2),
        step: form.numbers("Step x, z", 2),
      },
    }),
  },
  {
    label: "Along a line",
    fields: (area) => [
      { label: "Points x, z", value: corners(area) },
      { label: "Spacing", value: "", placeholder: "End to end" },
      { label: "Closed", value: true },
      { label: "Smooth", value: false },
    ],
    read: (form) => ({
      along: {
        points: form.points("Points x, z"),
        spacing: form.numbers("Spacing", 1)?.[0],
        closed: form.isOn("Closed"),
        smooth: form.isOn("Smooth"),
      },
    }),
  },
  {
    label: "Scattered",
    fields: (area) => [
      { label: "Corners x, z", value: corners(area) },
      { label: "How many", value: "20" },
      { label: "Spacing", value: "", placeholder: "So that none touch" },
    ],
    read: (form) => ({
      scatter: {
        polygon: form.points("Corners x, z"),
        count: form.needed("How many", 1)[0] ?? 0,
        spacing: form.numbers("Spacing", 1)?.[0],
      },
    }),
  },
];

function corners([x0, z0, x1, z1]: Area): string {
  return `${x0}, ${z0}; ${x1}, ${z0}; ${x1}, ${z1}; ${x0}, ${z1}`;
}

/** That of the entity to stand on, or else a square at the middle of the view. */
function areaOf(ground: Node | undefined): Area {
  const { min, max } =
    (ground && placementOf(ground)?.bounds) ??
    new Box3().expandByPoint(floorPoint(0).round()).expandByScalar(5);
  return [min.x, min.z, max.x, max.z].map((it) => rounded(it, 2)) as Area;
}

function askFor(layout: Layout, selected: Node | undefined): void {
  const ground =
    selected && placementOf(selected)?.bounds.isEmpty() === false ? selected : undefined;
  const home = homeOf(selected);
  const choices = assets.value
    .filter(({ type }) => type === "prefab")
    .map(({ path, name }) => ({ value: path, label: name }));

  const place = async (filled: FormData) => {
    const form = new FormReader(filled);
    const prefabs = filled.getAll("Prefabs").map(String);
    if (prefabs.length === 0) throw new Unreadable("Choose at least one prefab.");
    const params = {
      prefabs,
      ...layout.read(form),
      on: ground && refTo(ground),
      parent: home && refTo(home),
      seed: form.numbers("Seed", 1)?.[0],
      randomSize: form.numbers("Scale from, to", 2),
      randomTurn: form.isOn("Turn at random"),
      followSlope: form.isOn("Follow the slope"),
    };
    return faultOf(async (on) => {
      const reply = await act("place", params, on);
      if (reply) notify({ tone: "done", title: `Placed ${counted(reply.count, "instance")}` });
    });
  };
  const run = (_: string, form: FormData) =>
    place(form).catch((error) => {
      if (error instanceof Unreadable) return error.message;
      throw error;
    });

  ask({
    title: `Place ${layout.label.toLowerCase()}`,
    detail: ground
      ? `They stand on ${nameOf(ground)}. Of several prefabs, the seed picks one for each.`
      : "To stand them on something, select that first.",
    form: [
      { label: "Prefabs", choices },
      ...layout.fields(areaOf(ground)),
      { label: "Scale from, to", value: "", placeholder: "1, 1" },
      { label: "Seed", value: "0" },
      { label: "Turn at random", value: false },
      { label: "Follow the slope", value: false },
    ],
    answers: [{ label: "Place", run }],
  });
}

export function choosePattern(selected: Node[]): void {
  const items = LAYOUTS.map((it) => ({
    label: `${it.label}…`,
    run: () => askFor(it, selected.at(-1)),
  }));
  openMenu("Place", () => [{ items }]);
}
