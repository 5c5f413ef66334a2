// Names, counts and paths, as a person would say them.

export const GUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** `castShadow` becomes "Cast shadow", and `shape.type` "Shape type". */
export function sentenceCase(name: string): string {
  const words = name
    .replaceAll(".", " ")
    .replace(/(?<=[a-z])[A-Z][a-z]*/g, (word) => ` ${word.length > 1 ? word.toLowerCase() : word}`)
    .replace(/\b(ao|npr|ccd|ui)\b/g, (short) => short.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

/** How well a name matches what was searched for, in lower case. The best is 0, and none is -1. */
export function rankOf(name: string, words: string): number {
  const [lower, at] = [name.toLowerCase(), name.toLowerCase().indexOf(words)];
  if (at < 0) return -1;
  return lower === words ? 0 : at === 0 ? 1 : lower.includes(` ${words}`) ? 2 : 3;
}

/** Those that match, the best first. Equal ones keep their order. */
export function ranked<T>(items: T[], rank: (item: T) => number): T[] {
  const matches = items.map((item) => ({ item, rank: rank(item) })).filter((it) => it.rank >= 0);
  return matches.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

export function fileName(path: string | null | undefined): string {
  return path ? path.replace(/^\//, "") : "Untitled";
}

/** Splits `/props/oak.mat.json` into `props/`, `oak` and `.mat.json`. */
export function pathParts(path: string): { folder: string; stem: string; suffix: string } {
  const [, folder = "", stem = "", suffix = ""] =
    /^\/?(.*\/)?(.*?)((?:\.[a-z]+)?\.json|\.\w+)?$/s.exec(path) ?? [];
  return { folder, stem, suffix };
}
