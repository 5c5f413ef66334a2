// The daemon's drawing of the Level whose Plan is shown, and the same as a file.
import { computed, signal } from "@preact/signals";
import { get, Refusal } from "../../live/api";
import { report } from "../../live/calls";
import { fresh } from "../../live/reads";
import { reviewed, side } from "../../live/review";
import { activePath, reviewVersion, worldVersion } from "../../live/store";
import { pathParts } from "../../live/words";
import { type Node, nameOf } from "../../scene/tree";
import { planLevel } from "../state";

/** A millimetre of paper takes about this many pixels, which keeps the text readable. */
export const PIXELS_A_MILLIMETRE = 4.2;
const SCALES = [5, 10, 20, 30, 50, 70, 100, 140, 200, 300, 500, 1000, 5000];

export const pixelsAMetre = signal(50);

const scale = computed(() => {
  const ideal = (1000 * PIXELS_A_MILLIMETRE) / pixelsAMetre.value;
  return SCALES.find((it) => it >= ideal * 0.85) ?? 10_000;
});

const proposal = computed(() => {
  const subject = reviewed.value;
  return subject?.kind === "proposal" && side.value === "after" ? String(subject.id) : undefined;
});

function guidOf(level: Node): string {
  return level.row.guid || nameOf(level);
}

const lastRead = fresh([planLevel, scale, proposal, worldVersion, reviewVersion], async () => {
  const level = planLevel.value;
  if (!level) return null;
  const query = { scenePath: activePath.value, proposal: proposal.value, scale: scale.value };
  const plan = await get("plan", { guid: guidOf(level), ...query }).catch((refusal: Refusal) => {
    if (refusal.code === "unreachable") throw refusal;
    return refusal.message;
  });
  return { key: level.row.key, plan };
});

const read = computed(() => {
  const level = planLevel.value;
  return level && lastRead.value?.key === level.row.key ? lastRead.value.plan : undefined;
});

/** Undefined until it has come. */
export const drawn = computed(() => (typeof read.value === "string" ? undefined : read.value));
export const whyNotDrawn = computed(() => (typeof read.value === "string" ? read.value : ""));

/** The shown Level's plan, or the schedule of the whole scene. Nothing is written in the project. */
export async function downloadPaper(format: "svg" | "dxf" | "csv"): Promise<void> {
  const level = format === "csv" ? null : planLevel.value;
  const scenePath = activePath.value;
  const query = { format, scenePath, proposal: proposal.value, guid: level && guidOf(level) };
  const reply = await get("paper", query).catch((refusal: Refusal) => refusal);
  if (reply instanceof Refusal) return report(reply);
  const names = [pathParts(scenePath).stem, level ? nameOf(level) : "schedule", proposal.value];
  const href = URL.createObjectURL(new Blob([reply.text], { type: "application/octet-stream" }));
  const download = `${names.filter(Boolean).join(" - ")}.${format}`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
