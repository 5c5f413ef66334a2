// A conflict about a whole entity, trait or file, as a sentence.
import { fields } from "../../scene/values";
import { linesOf, type Place } from "./values";

/** "Position X and Color", or "it" if that would say too much or nothing. */
function whatChanged(place: Place, base: unknown, kept: unknown): string {
  const [before, after] = [fields(fields(base).traits), fields(fields(kept).traits)];
  const lines = place.trait
    ? linesOf(place, base, kept)
    : Object.keys({ ...before, ...after }).flatMap((trait) =>
        linesOf({ pointer: "", trait }, before[trait], after[trait]),
      );
  const labels = lines.map(({ label }) => label);
  return labels.length > 0 && labels.length <= 3 ? `its ${labels.join(" and ")}` : "it";
}

/** Null for a conflict about one field, whose two values say it better. */
export function wholeConflict(
  conflict: Place & { base: unknown; live: unknown; disk: unknown },
): string | null {
  const { pointer, trait, field, base, live, disk } = conflict;
  if (field || (pointer && !trait)) return null;
  const gone = trait ? `removed its ${trait}` : "deleted it";
  const did = (side: unknown) => {
    if (side == null) return gone;
    return base == null ? `added ${trait ?? "it"}` : `changed ${whatChanged(conflict, base, side)}`;
  };
  return `You ${did(live)}, but the file on the disk has ${did(disk)}.`;
}
