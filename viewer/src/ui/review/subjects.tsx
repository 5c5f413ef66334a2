// The Review tab: proposals, history entries and checkpoints to choose from.
import { Flag, GitPullRequestArrow, MessageSquare } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ListedProposal } from "../../live/contract";
import { takenBack } from "../../live/journal";
import {
  changeCount,
  checkpoints,
  history,
  historyLength,
  isReviewed,
  proposals,
  review,
  type Subject,
} from "../../live/review";
import { activePath } from "../../live/store";
import { bringBack, makeCheckpoint, startProposal } from "../../live/verdicts";
import { counted, fileName } from "../../live/words";
import { Button } from "../kit/buttons";
import { When, Who } from "../kit/who";
import { hasChangedSinceSeen } from "./seen";

export function ReviewTools() {
  return (
    <>
      <Button onClick={startProposal}>
        <GitPullRequestArrow size={13} /> New proposal
      </Button>
      <Button onClick={makeCheckpoint}>
        <Flag size={13} /> New checkpoint
      </Button>
    </>
  );
}

function Choice({ children, ...subject }: Subject & { children: ComponentChildren }) {
  return (
    <li>
      <button
        type="button"
        aria-label={subject.title}
        aria-pressed={isReviewed(subject.kind, subject.id)}
        onClick={() => review(subject)}
      >
        <b>{subject.title}</b>
        <small>{children}</small>
      </button>
    </li>
  );
}

function Column({
  title,
  none,
  rows,
  onMore,
}: {
  title: string;
  none: string;
  rows: ComponentChildren[] | undefined;
  onMore?: () => void;
}) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {rows?.length === 0 ? (
        <p class="empty">{none}</p>
      ) : (
        <ul class="scroll">
          {rows}
          {onMore && (
            <li>
              <button type="button" class="link more" onClick={onMore}>
                Show older ones
              </button>
            </li>
          )}
        </ul>
      )}
    </section>
  );
}

function elsewhere(path: string | null) {
  return (path ?? "") !== activePath.value && <span>{fileName(path)}</span>;
}

function ProposalChoice({ proposal }: { proposal: ListedProposal }) {
  const { name, scenePath, source, actor, branch, conflicts, newProblems, openThreads } = proposal;
  return (
    <Choice kind="proposal" id={name} title={name} scenePath={scenePath ?? ""}>
      <Who source={source} actor={actor} />
      {counted(changeCount(proposal), "change")}
      {conflicts > 0 && <span class="tag removed">{counted(conflicts, "conflict")}</span>}
      {!!newProblems && <span class="tag">{counted(newProblems, "new problem")}</span>}
      {!!openThreads && (
        <span class="who human" title={counted(openThreads, "open thread")}>
          <MessageSquare size={12} /> {openThreads}
        </span>
      )}
      {hasChangedSinceSeen(proposal) && <span class="who">updated</span>}
      {elsewhere(scenePath)}
      {branch && <span title="The git branch on which it was made">on {branch}</span>}
    </Choice>
  );
}

export function Subjects() {
  const here = activePath.value;
  const listed = proposals.value;
  return (
    <div class="subjects">
      <Column
        title="Proposals"
        none="What an agent proposes waits here for you."
        rows={
          listed && [
            ...listed.proposals.map((it) => <ProposalChoice key={it.name} proposal={it} />),
            ...listed.rejected.map(({ name, id, ts, counts, reason }) => (
              <li key={id} class="rejected">
                <s
                  class="wrap"
                  title={`Rejected, with ${counted(changeCount({ counts }), "change")}${reason ? `: ${reason}` : ""}`}
                >
                  {name}
                </s>
                <When ts={ts} />
                <button type="button" class="link" onClick={() => bringBack(name, id)}>
                  Bring back
                </button>
              </li>
            )),
          ]
        }
      />
      <Column
        title="Edits"
        none="No edits yet."
        onMore={history.value?.nextCursor ? () => (historyLength.value *= 2) : undefined}
        rows={history.value?.entries.map(({ entry, summary, label, source, actor, ts, undone }) => (
          <Choice key={entry} kind="entry" id={entry} title={summary || label} scenePath={here}>
            <Who source={source} actor={actor} />
            <When ts={ts} />
            {(undone || takenBack.value.has(entry)) && (
              <span class="tag">{undone ? "undone" : takenBack.value.get(entry)}</span>
            )}
          </Choice>
        ))}
      />
      <Column
        title="Checkpoints"
        none="None yet."
        rows={checkpoints.value?.checkpoints
          .toSorted((a, b) => b.ts - a.ts)
          .map(({ name, ts, scenePath }) => (
            <Choice key={name} kind="checkpoint" id={name} title={name} scenePath={scenePath ?? ""}>
              <When ts={ts} />
              {elsewhere(scenePath)}
            </Choice>
          ))}
      />
    </div>
  );
}
