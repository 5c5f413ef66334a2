// Names and values as a person would read them.
import { traitSchemas } from "../live/store";
import { hexColor, isNumber, packedColor } from "../scene/values";

const LONGEST_VALUE = 300;

/** `castShadow` becomes "Cast shadow". */
export function sentenceCase(name: string): string {
  const words = name.replace(/([a-z])([A-Z][a-z]*)/g, (_, end: string, word: string) =>
    word.length > 1 ? `${end} ${word.toLowerCase()}` : `${end} ${word}`,
  );
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

export interface Place {
  pointer: string;
  trait: string | null;
  field: string | null;
}

export function placeName({ pointer, trait, field }: Place): string {
  return [trait, field].filter(Boolean).join(".") || pointer.replace(/^\//, "") || "Whole entity";
}

/** A field's value, and its colour if it is one. An absent value reads as its default. */
export function valueAt(
  { trait, field }: Place,
  stored: unknown,
): { text: string; color?: string } {
  const schema = traitSchemas.value.get(trait ?? "")?.fields[field ?? ""];
  const value = stored ?? schema?.default;
  if (schema?.type === "color" && isNumber(value)) {
    const color = hexColor(packedColor(value));
    return { text: color, color };
  }
  if (value === undefined || value === null) return { text: "none" };
  return { text: JSON.stringify(value).slice(0, LONGEST_VALUE) };
}
