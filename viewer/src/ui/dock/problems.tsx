// The Problems tab: the errors and advice of what is shown. A click frames the place.
import { CircleX, TriangleAlert } from "lucide-preact";
import { Box3, Vector3 } from "three";
import { get } from "../../live/api";
import type { Problem } from "../../live/contract";
import { explainInline, forPeople } from "../../live/messages";
import { asShown } from "../../live/proposal";
import { fresh } from "../../live/reads";
import { select } from "../../live/selection";
import { activePath, nodeLinked, shownProposal, worldVersion } from "../../live/store";
import { counted } from "../../live/words";
import { framing } from "../../space/framing";

const found = fresh([worldVersion, activePath, shownProposal], () =>
  get("checks", asShown()).catch(explainInline),
);

function goTo({ guid, other, bounds }: Problem): void {
  const parties = [other?.guid, guid].flatMap((link) => (link && nodeLinked(link)) || []);
  if (parties.length > 0) select(parties);
  const corners = Object.values(bounds ?? {}).map((it) => new Vector3().fromArray(it));
  if (corners.length > 0) framing.value = { box: new Box3().setFromPoints(corners) };
  else if (parties.length > 0) framing.value = {};
}

export function ProblemRow({ problem, marksNew }: { problem: Problem; marksNew?: boolean }) {
  const Icon = problem.severity === "error" ? CircleX : TriangleAlert;
  return (
    <button type="button" class={`problem ${problem.severity}`} onClick={() => goTo(problem)}>
      <Icon size={14} aria-label={problem.severity} />
      <span>{forPeople(problem.message)}</span>
      {marksNew && problem.new && <span class="tag removed">new</span>}
    </button>
  );
}

export function Problems() {
  const reply = found.value;
  if (!reply || typeof reply === "string") return <p class="empty">{reply ?? "Checking…"}</p>;
  const { problems, counts, truncated, warnings } = reply;
  const total = (counts.error ?? 0) + (counts.advice ?? 0);
  return (
    <div class="scroll problems">
      {problems.length === 0 && !truncated && <p class="empty">The checks found no problems.</p>}
      {problems.map((problem, index) => (
        <ProblemRow key={index} problem={problem} marksNew />
      ))}
      {total > problems.length && (
        <p class="more">
          {counted(total - problems.length, "more problem")} will show as these are mended.
        </p>
      )}
      {warnings.map((warning) => (
        <p key={warning} class="more">
          {forPeople(warning)}
        </p>
      ))}
    </div>
  );
}
