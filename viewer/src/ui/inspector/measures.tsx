// The area, length and volume of the selected part of a building, as the daemon measures them.
import { computed } from "@preact/signals";
import { get } from "../../live/api";
import { asShown } from "../../live/proposal";
import { fresh } from "../../live/reads";
import { selection } from "../../live/selection";
import { worldVersion } from "../../live/store";
import { sentenceCase } from "../../live/words";
import { isNumber, rounded } from "../../scene/values";

const UNITS = {
  netArea: "m²",
  area: "m²",
  wallArea: "m²",
  length: "m",
  perimeter: "m",
  volume: "m³",
};

const wanted = computed(() => {
  const [only, other] = selection.value;
  const isMeasured =
    only && ("shape" in only.row || only.row.traits.Level || only.row.traits.Building);
  return isMeasured && !other && !only.row.baseScene ? only.row.guid : null;
});
const measured = fresh([wanted, worldVersion], async () =>
  wanted.value ? get("measure", { guid: wanted.value, ...asShown() }).catch(() => null) : null,
);

export function Measures() {
  const found = wanted.value && measured.value?.guid === wanted.value ? measured.value : null;
  if (!wanted.value) return null;
  // It keeps its room while the answer is on its way, so that the fields below don't jump.
  return (
    <dl class="note measures">
      {Object.entries(UNITS).map(([name, unit]) => {
        const value = found?.[name as keyof typeof UNITS];
        return (
          isNumber(value) && (
            <div key={name}>
              <dt>{sentenceCase(name)}</dt>
              <dd>{`${rounded(value, 2)} ${unit}`}</dd>
            </div>
          )
        );
      })}
    </dl>
  );
}
