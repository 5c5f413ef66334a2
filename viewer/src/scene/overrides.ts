// Values drawn in place of the stored ones: a drag in progress, or a pose from a clip.
import { type Fields, fields } from "./values";

/** Row key, then trait, then field. */
export type Overrides = Map<string, Record<string, Fields>>;

export function override(overrides: Overrides, key: string, trait: string, values: Fields): void {
  const traits = overrides.get(key);
  overrides.set(key, { ...traits, [trait]: { ...traits?.[trait], ...values } });
}

export function overridden(traits: Fields, changes: Record<string, Fields> | undefined): Fields {
  if (!changes) return traits;
  const result = { ...traits };
  for (const [trait, values] of Object.entries(changes)) {
    if (trait in traits || trait === "Transform" || trait === "EntityAttributes") {
      result[trait] = { ...fields(traits[trait]), ...values };
    }
  }
  return result;
}
