// The units in which people type lengths.

/** How many metres each is. */
export const LENGTHS: Record<string, number> = {
  m: 1,
  cm: 0.01,
  mm: 0.001,
  km: 1000,
  in: 0.0254,
  '"': 0.0254,
  ft: 0.3048,
  "'": 0.3048,
};

/** In metres, from such as `2.5`, `2,5 m` or `250cm`. Undefined unless it is a length above 0. */
export function parseLength(text: string): number | undefined {
  const [, digits = "", unit] = /^([\d.,]+)\s*(\D*)$/.exec(text.trim().toLowerCase()) ?? [];
  const metres = Number(digits.replace(",", ".")) * (LENGTHS[unit || "m"] ?? Number.NaN);
  return metres > 0 ? Number(metres.toPrecision(12)) : undefined;
}
