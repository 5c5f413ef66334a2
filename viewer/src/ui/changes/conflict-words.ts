// Conflicts as sentences: those that hold up a review, and those between an edit and its file.
import { reasonToShow } from "../../live/messages";
import { fields, text } from "../../scene/values";
import { linesOf, linesOfTraits, type Place, placeOf, valueWords } from "./values";

/** What is in the way of accepting or reverting a change. */
export function conflictWords(row: unknown): string {
  const { name, path, pointer, trait, field, live, wanted, reason } = fields(row);
  const { label, schema } = placeOf({
    pointer: text(pointer),
    trait: text(trait),
    field: text(field),
  });
  const who = text(name) || text(path);
  const why = reasonToShow(reason);
  if (why) return `${who}: ${why}`;
  if (!trait && !field && !pointer) return `${who} was ${live == null ? "deleted" : "changed"}`;
  return `${who}: ${label} is now ${valueWords(live, schema)}, and would become ${valueWords(wanted, schema)}`;
}

/** "Position X and Color", or "it" if that would say too much or nothing. */
function whatChanged(place: Place, base: unknown, kept: unknown): string {
  const lines = place.trait
    ? linesOf(place, base, kept)
    : linesOfTraits(fields(fields(base).traits), fields(fields(kept).traits));
  const labels = lines.map(({ label }) => label);
  return labels.length > 0 && labels.length <= 3 ? `its ${labels.join(" and ")}` : "it";
}

/** A conflict with the file. Null for one about a field, whose two values say it better. */
export function wholeConflict(
  conflict: Place & { base: unknown; live: unknown; disk: unknown; reason?: unknown },
): string | null {
  const { pointer, trait, field, base, live, disk } = conflict;
  const why = reasonToShow(conflict.reason);
  if (why) return why;
  if (field || (pointer && !trait)) return null;
  const gone = trait ? `removed its ${trait}` : "deleted it";
  const did = (side: unknown) => {
    if (side == null) return gone;
    return base == null ? `added ${trait ?? "it"}` : `changed ${whatChanged(conflict, base, side)}`;
  };
  return `You ${did(live)}, but the file on the disk has ${did(disk)}.`;
}
