// Says in words what is in the way of a change.
import { fields, text } from "../../scene/values";
import { placeOf, valueWords } from "../changes/values";

/** The reason of a conflict whose values say it all. */
const BOTH_CHANGED = "It was changed since.";

export function conflictWords(row: unknown): string {
  const { name, path, pointer, trait, field, live, wanted, reason } = fields(row);
  const { label, schema } = placeOf({
    pointer: text(pointer),
    trait: text(trait),
    field: text(field),
  });
  const who = text(name) || text(path);
  const isExplained = !!reason && reason !== BOTH_CHANGED;
  if (isExplained && (pointer || !(live || wanted))) return `${who}: ${text(reason)}`;
  if (!trait && !field && !pointer)
    return `${who} was ${live == null ? "deleted" : "changed or built on"}`;
  return `${who}: ${label} is now ${valueWords(live, schema)}, and would become ${valueWords(wanted, schema)}`;
}
