// The daemon's refusals and warnings, in a person's words. Each that has a code is said anew here.
import { fields, isFields, list, number, rounded, text } from "../scene/values";
import type { Code, Refusal } from "./api";
import type { CodedMessage } from "./contract";
import { counted, fileName, sentenceCase } from "./words";

type Data = CodedMessage["data"];

const file = (path: unknown) => fileName(text(path));
const metres = (value: unknown) => `${rounded(number(value, 0), 2)} m`;

/** What the page's dialogs call a parameter, where that isn't its name. */
const LABELS = new Map([
  ["along.points", "Points x, z"],
  ["along.spacing", "Spacing"],
  ["grid.count", "Columns, rows"],
  ["grid.origin", "First x, z"],
  ["grid.step", "Step x, z"],
  ["randomSize", "Scale from, to"],
  ["scatter.count", "How many"],
  ["scatter.polygon", "Corners x, z"],
  ["scatter.spacing", "Spacing"],
  ["text", "A comment"],
]);

/** `Light.castShadow` is the field "Cast shadow", and `shape.radius` "Shape radius". */
function label(field: unknown): string {
  const name = text(field).replace(/^([A-Z]\w*|spec)\.|(\.\d+)+$/g, "");
  return LABELS.get(name) ?? sentenceCase(name);
}

function limitOf({ minimum, above, maximum }: Data): string {
  const words = minimum != null ? "at least" : above != null ? "above" : "at most";
  return `${words} ${number(minimum ?? above ?? maximum, 0).toLocaleString()}`;
}

function lengthOf(data: Data): string {
  const unit = /^(along.points|scatter.polygon)$/.test(text(data.field)) ? "point" : data.unit;
  return `${limitOf(data)} ${unit}${(data.minimum ?? data.maximum) === 1 ? "" : "s"}`;
}

const ITEM_NEEDS: Record<string, string> = {
  activation: "an end that is after its start",
  control: "a start, and a prefab, an effect or a timeline to control",
  signal: "a time and an action",
};
const OUT_OF_STEP = "The daemon didn't understand this page. Reload it, and try again";

function whereItFits(free: unknown): string {
  const spans = list(free).map((span) => list(span).map(metres).join(" to "));
  if (spans.length === 0) return "No free stretch of the wall is that wide";
  return `Its middle can be ${spans.join(" or ")} from the wall's start`;
}

/** One that starts in lower case is a part of a sentence. */
// biome-ignore format: one message a line
const WORDS: Record<string, (data: Data) => string> = {
  and_more_faults: ({ count }) => ` The Problems tab of that file lists ${count} more.`,
  asset_changed_too: ({ path }) => `${file(path)} was changed or deleted on the disk after it was edited here.`,
  asset_missing: ({ kind }) => `That ${kind} is no longer in the project.`,
  broken_file: ({ cause }) => text(cause).replace(/ Mend the file\.$/, ""),
  cannot_put_back: () => "Its file can't be read either. Close the scene and open it again.",
  changed_too: ({ path }) => `${file(path)} changed on the disk where you have unsaved edits. Choose a side under Conflicts.`,
  checkpoint_exists: ({ name }) => `There is a checkpoint named “${name}” already.`,
  checkpoint_of_other: ({ path }) => `That checkpoint is of ${file(path)}. Open that to restore it.`,
  choose_level: () => "Choose the Level first.",
  collider_needs_mesh: ({ shape }) => `a ${shape} collider needs a mesh on the same entity, and there is none. “Fit colliders” puts them where the meshes are`,
  color_covered: () => "The colour won't show while the shape has a material. Edit the material, or set Material to None.",
  conflict_gone: () => "That conflict has been settled already.",
  empty_file: () => "The file is empty.",
  export_in_parts: () => "Right-click a part of the scene, and export that.",
  export_too_large: ({ mebibytes }) => `The file would be over ${mebibytes} MiB. Right-click a part of the scene, and export that.`,
  file_exists: ({ path }) => `There is a file named ${file(path)} already.`,
  file_missing: ({ path }) => `${file(path)} is no longer in the project.`,
  fit_colliders: () => "“Fit colliders” mends that.",
  flat_parent: () => "The parent's scale is zero or too extreme to place anything under it. Correct its scale first.",
  git_conflicts: ({ path }) => `A git merge left conflicts in ${path ? `${file(path)}. Open it, and choose` : "this file. Choose"} a side under Conflicts.`,
  half_an_edit: ({ label, path }) => `Its edits belong to “${label}”, which is unsaved in ${file(path)}. Undo that first.`,
  left_dangling: ({ paths }) => `These still point at it, and now find nothing: ${list(paths).map(file).join(", ")}.`,
  line_has_no_length: () => "The line needs two points that differ.",
  listed_by: () => "",
  member_stays: ({ name }) => `${name} holds a part of another prefab, and this kind of file can't leave that out. Hide it, edit the prefab, or detach the instance.`,
  missing_parameter: ({ field }) => `${label(field)} needs a value`,
  model_missing: ({ source }) => `The model ${source} isn't in the project, so it shows as a grey box.`,
  more_faults: () => "There may be more. The Problems tab lists them all.",
  name_only_ground: () => "Select only the ground first.",
  name_the_surface: () => " To stand them on what is there, select that first.",
  never_saved: () => "This scene has never been saved, so there is no file to go back to. Undo takes edits back.",
  no_default: ({ field }) => `${label(field)} has no default, so it needs a value.`,
  no_recovery_log: ({ cause, advice }) => `Unsaved edits can't be kept safe from a crash (${cause}). ${advice || "Save your work."}`,
  not_an_area: () => "The corners enclose no area, or the outline crosses itself.",
  odd_file_name: ({ name }) => `“${name}” starts with a dot or holds a slash. Rename the file first.`,
  on_active: () => "",
  opacity_idle: () => "Opacity shows only while Transparent is ticked.",
  open_it_first: () => "Open the edited file first.",
  opening_misfit: ({ kind, width, what, free }) => `the ${kind}, ${metres(width)} wide, ${what}. ${whereItFits(free)}`,
  out_of_range: (data) => `${label(data.field)} must be ${limitOf(data)}`,
  parameters_at_odds: () => OUT_OF_STEP,
  pascal_file: ({ path }) => `${file(path)} is a Pascal file. Import it from the Scene menu to get a scene.`,
  pascal_takes_instances: () => "Pascal takes a prefab's instance only whole. Export the instance.",
  path_for_image: ({ field, path }) => `${label(field)} holds the path ${path}, which the game can't use. Choose the image again.`,
  prefab_keeps_root: () => "A prefab needs its topmost entity. To remove the whole prefab, delete it under Assets.",
  prefab_missing: () => "That prefab is no longer in the project.",
  read_only: ({ path }) => `${file(path)} is read-only.`,
  refers_to_removed: ({ name }) => `${name} still points at something that was deleted.`,
  renderer_has_it: ({ path }) => `The connected renderer is showing ${file(path)}. Open another scene first.`,
  room_open: ({ where }) => `the room would have no wall ${where}. To open it to the next room, use the tool that merges rooms`,
  scene_emptied: ({ path }) => `${file(path)} is empty now, and won't be saved like this. Undo or add something, or choose Clear scene from the Scene menu.`,
  shader_idle: () => "Shader counts only while Type is custom.",
  shared_guid: ({ name }) => `${name} has the same GUID as another entity, so nothing can go under it. Duplicate it, and use the copy.`,
  some_listed: ({ count }) => `The Assets tab has all ${counted(number(count, 0), "file")}.`,
  too_much_at_once: () => "That is too much for one step. Do it in smaller parts.",
  try_again: () => "The prefab changed just then. Try again.",
  undo_elsewhere: ({ path }) => `Undo and Redo work on the tab in front. Your last edit was in ${file(path)}.`,
  undo_in_file: ({ path }) => `Nothing was undone. Your last edit was in ${file(path)}: open that to undo it.`,
  undo_in_proposal: ({ name }) => `Your last edit was in the proposal “${name}”. Open it under Review to undo that.`,
  undo_misses_write: ({ path }) => `Undo doesn't take back the writing of ${file(path)}, only the edits before it.`,
  unknown_parameter: () => OUT_OF_STEP,
  untitled: () => "This scene has no name yet. Choose Save as from the Scene menu.",
  values_at_odds: ({ field, relation, other }) => `${label(field)} must be ${relation} ${label(other)}`,
  wall_doubled: ({ wall, length }) => `it stands in the same place as ${wall} for ${metres(length)}. Delete one of them, or tick the room's Share walls`,
  wall_places_it: ({ name }) => `${name} is placed by its wall. Set its At to move it.`,
  wipe_refused: ({ path }) => `That would have emptied ${file(path)}, so its file is unchanged. To start over, choose Clear scene from the Scene menu.`,
  wrong_length: (data) => `${label(data.field)} takes ${lengthOf(data)}`,
  wrong_pitch: ({ maximum }) => `the pitch must be above 0° and at most ${Math.floor((number(maximum, 0) * 180) / Math.PI)}°`,
  wrong_timeline_item: ({ type }) => `An item of that track needs ${ITEM_NEEDS[text(type)] ?? "a start and a clip"}.`,
  wrong_value: ({ field, takes }) => `${label(field)} takes ${takes}`,
};

/** A title, and a detail for a refusal that has no message with a code. */
const REFUSALS: Partial<Record<Code, [title: string, detail?: string]>> = {
  unreachable: ["The daemon didn't answer", "Check that it runs. This page reconnects by itself."],
  unauthorized: [
    "This page has no valid token",
    "Open /?token= with the token in .editor/daemon.json.",
  ],
  invalid_op: ["That edit isn't valid"],
  invalid_asset: ["That edit isn't valid"],
  not_found: ["That isn't there any more"],
  already_exists: ["That name is taken"],
  entity_not_found: ["That entity is gone", "It was deleted in the meantime."],
  ambiguous_entity: ["Several entities share that identity", "The Problems tab lists them."],
  wrong_kind: ["That is the wrong kind of file"],
  path_outside_root: ["That place is outside the project", "Give a name inside its folder."],
  revision_conflict: ["Another document was opened in the meantime", "Nothing was changed."],
  unreadable_file: ["The file can't be read"],
  save_failed: ["Saving failed"],
  not_open: ["That document isn't open any more", "Open it again from the Scene menu."],
  no_live_world: ["That can't be part of a proposal", "End the review, and do it again."],
  unsaved_changes: ["That has unsaved work", "Save it first."],
  no_room: ["There is no room for that"],
  too_large: ["That is too large"],
  no_renderer: ["No renderer is connected", "Start the daemon without --headless to edit here."],
  renderer_timeout: ["The renderer didn't answer", "Check whether your edit was applied."],
  unsupported_action: ["The connected renderer can't do that"],
};

export function wordsFor({ code, data, text }: CodedMessage): string {
  const words = Object.hasOwn(WORDS, code) ? (WORDS[code]?.(data) ?? text) : text;
  return /^[A-Z]/.test(text) && /^[a-z]+ /.test(words)
    ? words.charAt(0).toUpperCase() + words.slice(1)
    : words;
}

/** A reply, with each text that has a code put into a person's words. */
export function worded<T>(reply: T): T {
  const messages = list(fields(reply).messages) as CodedMessage[];
  const within = (value: unknown): unknown => {
    if (typeof value === "string") {
      return messages.reduce((said, it) => said.replaceAll(it.text, () => wordsFor(it)), value);
    }
    if (Array.isArray(value)) return value.map(within);
    if (!isFields(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, within(it)]));
  };
  return messages.length > 0 ? ({ ...fields(within(reply)), messages } as T) : reply;
}

/** Leaves out the number of an op, and the GUID after a name. Every sentence stays. */
export function forPeople(message: string): string {
  return message.replace(/^Op \d+( \(\w+\))?: /i, "").replace(/' \((id \d+|[^\s()]+)\)/g, "'");
}

export function explain({ code, message, reply }: Refusal): { title: string; detail: string } {
  const otherwise = reply.mutationApplied ? "That only partly worked" : "That didn't work";
  const [title, usual] = REFUSALS[code] ?? [otherwise];
  // A code may belong to one of the reply's warnings, and not to the error.
  const isWorded = reply.messages?.map(wordsFor).some((it) => it && message.includes(it));
  return { title, detail: (!isWorded && usual) || forPeople(message) };
}
