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

/** A field's name in the middle of a sentence: `leftColor` is "left color". */
function fieldInWords(field: unknown): string {
  return /^[a-z][\w.]*$/.test(text(field)) ? label(field).toLowerCase() : text(field);
}

/** The first `names` of a list that has `count` in all. */
function few({ names, count }: Data, spell: (name: unknown) => string = text): string {
  const more = number(count, 0) - list(names).length;
  const first = list(names).map((name) => spell(name));
  return first.join(", ") + (more > 0 ? ` and ${more} more` : "");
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

const CHANGED_SINCE = "It was changed since.";
const REMOVED_SINCE = "It was removed since.";

/** A conflict's reason, or "" if the values of its two sides say as much. */
export function reasonToShow(reason: unknown): string {
  return reason === CHANGED_SINCE || reason === REMOVED_SINCE ? "" : forPeople(text(reason));
}

/** One that starts in lower case is a part of a sentence. */
// biome-ignore format: one message a line
const WORDS: Record<string, (data: Data) => string> = {
  about_node: ({ name }) => `${name}:`,
  ambient_light: () => "A .glb can't hold ambient light, so other programs will show the scene darker.",
  and_more_faults: ({ count }) => ` The Problems tab of that file lists ${count} more.`,
  asset_changed_too: ({ path }) => `${file(path)} was changed or deleted on the disk after it was edited here.`,
  asset_missing: ({ kind }) => `That ${kind} is no longer in the project.`,
  base_left_out: () => "The scene that this one is based on was left out. Open that, and export it too.",
  bone_missing: () => "The bone that it is attached to wasn't exported, so it won't follow that bone.",
  breaks_building: () => "It would break a building.",
  broken_file: ({ cause }) => text(cause).replace(/ Mend the file\.$/, ""),
  cannot_put_back: () => "Its file can't be read either. Close the scene and open it again.",
  changed_since: () => CHANGED_SINCE,
  changed_too: ({ path }) => `${file(path)} changed on the disk where you have unsaved edits. Choose a side under Conflicts.`,
  checkpoint_exists: ({ name }) => `There is a checkpoint named “${name}” already.`,
  checkpoint_of_other: ({ path }) => `That checkpoint is of ${file(path)}. Open that to restore it.`,
  child_missing: () => "it lists a part that the file doesn't have",
  choose_level: () => "Choose the Level first.",
  clip_missing: ({ clip }) => `Its clip “${clip}” is no longer in the project.`,
  clip_moves_nothing: ({ clip }) => `Its clip “${clip}” moves nothing that was exported.`,
  clip_set_missing: () => "One of its sets of clips is no longer in the project.",
  clip_target_missing: ({ clip, path }) => `Its clip “${clip}” moves ${path}, which wasn't exported.`,
  clips_left_out: ({ path }) => `The clips of ${file(path)} were left out.`,
  clips_need_retargeting: ({ path }) => `The clips of ${file(path)} were left out, since they were made for another skeleton.`,
  closes_cycle: ({ name }) => `It would end up inside itself, since ${name} is under it now.`,
  collider_needs_mesh: ({ shape }) => `a ${shape} collider needs a mesh on the same entity, and there is none. “Fit colliders” puts them where the meshes are`,
  color_covered: () => "The colour won't show while the shape has a material. Edit the material, or set Material to None.",
  conflict_gone: () => "That conflict has been settled already.",
  convert_first: (data) => `Only glTF models can be imported. Convert these to .glb first: ${few(data, file)}.`,
  default_ground: () => "The ground that a new scene starts with was left out. To export a ground, change the Site's Polygon.",
  edits_kept: (data) => `Where both you and the new model changed something, your edit stays: ${few(data)}.`,
  empty_file: () => "The file is empty.",
  engine_copy_stale: () => "The game engine's own copy of this file is out of date. Import it again in the engine's editor too.",
  export_empty: () => "Everything is switched off, so the exported file is empty.",
  export_too_large: ({ limit }) => `The file would have over ${limit}. Right-click a part of the scene, and export that.`,
  field_unusable: ({ field }) => `its ${fieldInWords(field)} makes no sense, so it is ignored here and kept for Pascal`,
  file_deleted: ({ path }) => `${file(path)} was deleted from the disk, so this isn't saved. Save writes the file again.`,
  file_exists: ({ path }) => `There is a file named ${file(path)} already.`,
  file_gone_since: () => "The file is gone, or another has taken its place. It may be on another git branch.",
  file_missing: ({ path }) => `${file(path)} is no longer in the project.`,
  file_of_guid_missing: () => "Its model or image is no longer in the project.",
  files_unused: (data) => `The model no longer needs ${few(data, file)}. Nothing was deleted.`,
  fit_colliders: () => "“Fit colliders” mends that.",
  flat_parent: () => "The parent's scale is zero or too extreme to place anything under it. Correct its scale first.",
  git_conflicts: ({ path }) => `A git merge left conflicts in ${path ? `${file(path)}. Open it, and choose` : "this file. Choose"} a side under Conflicts.`,
  goes_with: ({ name }) => `It is a part of ${name}, which has a conflict of its own.`,
  guid_taken_since: () => "Another entity has taken its GUID.",
  half_an_edit: ({ label, path }) => `Its edits belong to “${label}”, which is unsaved in ${file(path)}. Undo that first.`,
  has_child: ({ name }) => `It would be deleted, but ${name} is under it now.`,
  id_taken: ({ path, holder }) => `${file(holder)} has the same id as the new ${file(path)}. Delete it, or tick only the other changes.`,
  inactive_left_out: () => "It is switched off, so it was left out with all that is in it.",
  instances_merged: ({ count, name }) => `To keep the file small, each of the ${counted(number(count, 0), "instance")} like ${name} is one object, without the names of its parts.`,
  invisible_left_out: () => "Its shape is hidden, so it was left out.",
  left_dangling: ({ paths }) => `These still point at it, and now find nothing: ${list(paths).map(file).join(", ")}.`,
  line_has_no_length: () => "The line needs two points that differ.",
  linked_file_missing: ({ path, needs }) => `${file(path)} needs the file ${needs}, which didn't come with it. Import a folder that holds both.`,
  listed_by: () => "",
  local_id_twice: ({ name }) => `It got the same part number as ${name}, so an instance's changes to it would go to ${name}.`,
  material_feature_lost: (data) => `The game can't show ${text(data.feature).replace(/ \(KHR_\w+\)/, "")} as the model has it, so these materials may look different: ${few(data, (name) => text(name) || "(unnamed)")}.`,
  material_field_left_out: ({ field }) => `A .glb can't hold its material's ${fieldInWords(field)}.`,
  member_stays: ({ name }) => `${name} holds a part of another prefab, and this kind of file can't leave that out. Hide it, edit the prefab, or detach the instance.`,
  missing_parameter: ({ field }) => `${label(field)} needs a value`,
  model_missing: ({ source }) => `The model ${source} isn't in the project, so it shows as a grey box.`,
  model_parts_gone: (data) => `The new version of the model no longer has ${few(data)}.`,
  model_parts_left_out: ({ kinds }) => `The model has things that weren't imported: ${list(kinds).join("; ")}.`,
  model_unusable: ({ source }) => `The model ${source} couldn't be imported, so it shows as a grey box.`,
  more_faults: () => "There may be more. The Problems tab lists them all.",
  more_unlisted: ({ count }) => `${number(count, 0).toLocaleString()} more aren't listed.`,
  motion_left_out: ({ name, clip }) => `${name} won't move in “${clip}”, since it would be skewed where it is in the prefab. Import the model under a new name to get that motion.`,
  moved_and_reparented: () => "One side put it under another parent, and the other side moved it elsewhere.",
  name_only_ground: () => "Select only the ground first.",
  name_the_surface: () => " To stand them on what is there, select that first.",
  nests_itself: ({ path }) => `This prefab would hold itself, since ${file(path)} holds it now.`,
  never_saved: () => "This scene has never been saved, so there is no file to go back to. Undo takes edits back.",
  new_file_changed: ({ path }) => `That would remove ${file(path)}, which was edited after it was accepted. Undo those edits first, or take back only the other changes under History.`,
  no_default: ({ field }) => `${label(field)} has no default, so it needs a value.`,
  no_recovery_log: ({ cause, advice }) => `Unsaved edits can't be kept safe from a crash (${cause}). ${advice || "Save your work."}`,
  no_site: () => "The file has no site, so the scene has no ground.",
  node_incomplete: ({ lacks }) => `The file gives it no ${lacks === "polygon" ? "outline" : lacks}.`,
  node_type_unknown: ({ type }) => `This editor can't show Pascal's “${type}”. It is kept, and goes back to Pascal in an export.`,
  node_untidy: () => "the file lists it untidily, which does no harm",
  not_a_node: ({ key }) => `The file's entry “${key}” isn't a part of a building. It is kept, but not shown.`,
  not_an_area: () => "The corners enclose no area, or the outline crosses itself.",
  not_importable: () => "Only models (.glb, .gltf), images (.png, .jpg, .webp, .hdr) and Pascal's houses (.json) can be imported. Convert other models to .glb first.",
  not_in_wall: () => "It isn't in a wall.",
  nothing_imported: () => " So nothing in the folder was imported.",
  odd_file_name: ({ name }) => `“${name}” starts with a dot or holds a slash. Rename the file first.`,
  odd_size: ({ length }) => `The model is ${Number(number(length, 0).toPrecision(4))} m long, so it may not be in metres. ${number(length, 0) > 1 ? "Set its Scale to 0.01 if it is in centimetres, 0.0254 for inches, or 0.001 for millimetres." : "If it looks too small, raise its Scale."}`,
  on_active: () => "",
  only_current_clip: () => "Only its current clip was exported, to keep the file small. For all of them, right-click it and export that.",
  only_in_extras: ({ traits }) => `A .glb can't show its ${list(traits).join(" or ")}. The settings went along as custom properties.`,
  opacity_idle: () => "Opacity shows only while Transparent is ticked.",
  open_it_first: () => "Open the edited file first.",
  opening_misfit: ({ kind, width, what, free }) => `the ${kind}, ${metres(width)} wide, ${what}. ${whereItFits(free)}`,
  out_of_range: (data) => `${label(data.field)} must be ${limitOf(data)}`,
  own_ancestor: () => "the file has it inside itself, so it was put at the top of the tree",
  parameters_at_odds: () => OUT_OF_STEP,
  parent_has_no_size: () => "Something that it is in has a scale of zero.",
  parent_missing: () => "what it belongs to isn't in the file, so it is at the top of the tree and switched off",
  parent_removed: () => "It would go under something that has been deleted.",
  part_renumbered: ({ path }) => `It changes a new part of ${file(path)}, but another part has taken that one's number.`,
  part_tilted: () => "Pascal's parts stand upright, and this one is tilted or flat.",
  part_unbuildable: () => "It can't be built as it is. The Problems tab says why.",
  pascal_file: ({ path }) => `${file(path)} is a Pascal file. Import it from the Scene menu to get a scene.`,
  pascal_lacks_prefabs: () => "Pascal can't hold a prefab's instance. Export a .glb to take it along.",
  pascal_lacks_traits: () => "It isn't a part of a building, and Pascal holds only those. Export a .glb to take it along.",
  pascal_takes_instances: () => "Pascal takes a prefab's instance only whole. Export the instance.",
  path_for_image: ({ field, path }) => `${label(field)} holds the path ${path}, which the game can't use. Choose the image again.`,
  piece_missing: ({ path, name }) => `${file(path)} no longer has the part “${name}”. Import the model again.`,
  prefab_changed_since: () => "It has been detached from its prefab, or given another one.",
  prefab_keeps_root: () => "A prefab needs its topmost entity. To remove the whole prefab, delete it under Assets.",
  prefab_missing: () => "That prefab is no longer in the project.",
  proposal_missing: ({ name }) => `The proposal “${name}” has been accepted, rejected or removed in the meantime.`,
  read_only: ({ path }) => `${file(path)} is read-only.`,
  referent_removed: () => "It would point at something that has been deleted.",
  referred_to: ({ name }) => `It would be gone, but ${name} points at it.`,
  refers_to_removed: ({ name }) => `${name} still points at something that was deleted.`,
  removed_since: () => REMOVED_SINCE,
  renderer_has_it: ({ path }) => `The connected renderer is showing ${file(path)}. Open another scene first.`,
  rests_on_unsaved: ({ path }) => `This isn't saved yet, because it depends on someone else's unsaved work in ${file(path)}. Save writes both.`,
  rig_has_no_collider: () => "A model with a skeleton gets no collider. Give its instance a capsule.",
  roof_not_rectangle: () => "Pascal's roofs are made of rectangles, and this one can't be.",
  roof_simplified: ({ given, drawn }) => `this editor has no ${given === "older" ? "roof of Pascal's older kind" : `${given} roof`}, so it is drawn as a ${drawn} roof`,
  room_open: ({ where }) => `the room would have no wall ${where}. To open it to the next room, use the tool that merges rooms`,
  root_missing: () => "The file lists a part at its top that it doesn't have.",
  scale_zero: () => "Its scale in the file is zero.",
  scene_emptied: ({ path }) => `${file(path)} is empty now, and won't be saved like this. Undo or add something, or choose Clear scene from the Scene menu.`,
  scenes_need_no_import: (data) => `Scenes and prefabs aren't imported: ${few(data, file)}. Copy them, and the files that they use, into the project's folder. The Scene menu and Assets then list them.`,
  shader_idle: () => "Shader counts only while Type is custom.",
  shape_unknown: ({ name }) => `There is no shape called “${name}”, so it counts as a cube.`,
  shared_guid: ({ name }) => `${name} has the same GUID as another entity, so nothing can go under it. Duplicate it, and use the copy.`,
  some_listed: ({ count }) => `The Assets tab has all ${counted(number(count, 0), "file")}.`,
  some_skips_listed: ({ count }) => `${counted(number(count, 0), "thing")} were left out in all. The list has a few of each kind.`,
  surface_covered: () => "A floor covers its surface, which was left out so that the two don't flicker.",
  texture_left_out: () => "One of its images was left out.",
  too_large_for_gltf: ({ what }) => `Its ${what === "pose" ? "position or scale" : what} is too large for a .glb.`,
  too_many_keys: ({ clip }) => `The animation “${clip}” was left out, since the model's animations are too long.`,
  too_much_at_once: () => "That is too much for one step. Do it in smaller parts.",
  tracks_left_out: ({ clip, fields }) => `Its clip “${clip}” lost its changes of ${list(fields).map(label).join(", ")}. A .glb animates only position, rotation and scale.`,
  try_again: () => "The prefab changed just then. Try again.",
  underlay_left_out: () => "It is only a picture to trace over.",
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
  written_without: ({ lost }) => `Pascal can't hold its ${list(lost).map(fieldInWords).join(" or ")}. The rest of it was exported.`,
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

/** For a place that has no room for a title. */
export function explainInline(refusal: Refusal): string {
  const { title, detail } = explain(refusal);
  return `${title}. ${detail}`;
}
