// Over the viewport during a review: the before and after switch, and what the colours mean.
import { reviewed, side } from "../../live/review";
import { Segmented } from "../controls";

export function ReviewSwitch() {
  if (!reviewed.value) return null;
  const [before, after] =
    reviewed.value.kind === "checkpoint" ? ["Checkpoint", "Now"] : ["Before", "After"];
  return (
    <div class="review-switch">
      <Segmented
        label="Side shown"
        value={side.value}
        options={[
          { value: "before" as const, label: before, title: "B switches" },
          { value: "after" as const, label: after, title: "B switches" },
        ]}
        onChange={(chosen) => {
          side.value = chosen;
        }}
      />
      {["added", "removed", "changed"].map((kind) => (
        <span key={kind} class={`tag ${kind}`}>
          {kind}
        </span>
      ))}
    </div>
  );
}
