// Over the viewport during a review: before or after, commenting or adjusting, and what the colours mean.
import { adjusting, reviewed, side } from "../../live/review";
import { shownProposal } from "../../live/store";
import { CompareMenu } from "../compare/side-by-side";
import { Segmented } from "../kit/buttons";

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
      {shownProposal.value && (
        <Segmented
          label="What a click does"
          value={adjusting.value}
          options={[
            { value: false, label: "Comment", title: "Click a thing and write" },
            { value: true, label: "Adjust", title: "Edit the proposal with the usual tools" },
          ]}
          onChange={(chosen) => {
            adjusting.value = chosen;
            side.value = "after";
          }}
        />
      )}
      <CompareMenu />
      {["added", "removed", "changed"].map((kind) => (
        <span key={kind} class={`tag ${kind}`}>
          {kind}
        </span>
      ))}
    </div>
  );
}
