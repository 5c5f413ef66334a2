// Beside the viewport during a review: the changes with their ticks and threads, and the verdict.
import { MessageSquarePlus, X } from "lucide-preact";
import { Refusal } from "../../live/api";
import { draft, setDraft, threads, topic } from "../../live/comments";
import type { WholeDiff } from "../../live/diffs";
import { explainInline } from "../../live/messages";
import { ownEdits } from "../../live/proposal";
import {
  changeCount,
  changes,
  editsInDiff,
  endReview,
  history,
  MOST_REVIEWED,
  reviewedProposal,
  type Subject,
} from "../../live/review";
import { select } from "../../live/selection";
import { world } from "../../live/store";
import { areTicksTrue, tick, tickedPart, unticked } from "../../live/ticks";
import { deleteCheckpoint, isDeciding, reject, take } from "../../live/verdicts";
import { counted } from "../../live/words";
import { list } from "../../scene/values";
import { frameChanges } from "../../space/places";
import { conflictWords } from "../changes/conflict-words";
import { ChangedField, ChangeList } from "../changes/list";
import { type Thing, thingsOf } from "../changes/things";
import { Button, IconButton } from "../kit/buttons";
import { NewProblems } from "./new-problems";
import { markAsSeen, news, noveltyOf } from "./seen";
import { Composer, focusComposer, ThreadView } from "./threads";

const WORDS = {
  proposal: { kind: "Proposal", verb: "Accept", none: "It holds no changes yet." },
  entry: { kind: "Edit", verb: "Revert", none: "It changed nothing here." },
  checkpoint: { kind: "Since the checkpoint", verb: "Restore", none: "Nothing has changed since." },
};
const MOST_LISTED = 20;

interface Props {
  subject: Subject;
  page: WholeDiff;
  things: Thing[];
}

export function ReviewPanel({ subject }: { subject: Subject }) {
  const page = changes.value;
  const { kind, id, title } = subject;
  const about =
    kind === "proposal"
      ? reviewedProposal.value?.description
      : kind === "entry" && history.value?.entries.find(({ entry }) => entry === id)?.label;
  const shown = page && !(page instanceof Refusal) && { subject, page, things: thingsOf(page) };
  return (
    <>
      <header class="review-title">
        <div>
          <small>{WORDS[kind].kind}</small>
          <h2>{title}</h2>
          {about && about !== title && <p>{about}</p>}
        </div>
        <IconButton icon={X} label="End the review" hint="Esc" onClick={endReview} />
      </header>
      {page instanceof Refusal && <p class="empty">{explainInline(page)}</p>}
      {shown && <Totals {...shown} />}
      {shown ? <Things {...shown} /> : <div class="scroll" />}
      {kind === "proposal" && <Composer />}
      {kind === "proposal" && <NewProblems />}
      {shown && <Verdict {...shown} />}
    </>
  );
}

function Tick({ subject, things, label }: Omit<Props, "page"> & { label: string }) {
  const keys = things.map(({ key }) => key);
  const off = keys.filter((key) => unticked.value.has(key)).length;
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={off === 0}
      indeterminate={off > 0 && off < keys.length}
      onChange={() => tick(subject, keys, off > 0)}
    />
  );
}

function Totals({ subject, page, things }: Props) {
  const part = tickedPart.value;
  const { count, withdrawn } = news.value;
  const said = [
    count > 0 && `${counted(count, "thing")} changed`,
    withdrawn.length > 0 && `no longer in it: ${withdrawn.slice(0, MOST_LISTED).join(", ")}`,
  ].filter(Boolean);
  return (
    <>
      {things.length > 0 && (
        // biome-ignore lint/a11y/noLabelWithoutControl: Tick is an input
        <label class="note">
          <Tick subject={subject} things={things} label="All changes" />
          {part
            ? `${part.length} of ${things.length}`
            : `${counted(changeCount(page.diff, ...(page.documents ?? [])), "change")} to ${counted(things.length, "thing")}`}
          {page.nextCursor && `, in the first ${MOST_REVIEWED} changes`}
        </label>
      )}
      {said.length > 0 && (
        <p class="note novelty">
          <span>Since you last looked: {said.join("; ")}</span>
          <button type="button" class="link" onClick={markAsSeen}>
            Seen
          </button>
        </p>
      )}
    </>
  );
}

function commentOn({ key, name }: Thing): void {
  const node = world.tree.byKey.get(key);
  select(node ? [node] : []);
  topic.value = { name, entity: key };
  focusComposer();
}

function Things({ subject, page, things }: Props) {
  const listed = new Set(things.map(({ key }) => key));
  const threadsOn = Map.groupBy(threads.value, ({ first: { entity } }) =>
    entity && listed.has(entity) ? entity : null,
  );
  return (
    <div class="scroll">
      {things.length === 0 && <p class="empty">{WORDS[subject.kind].none}</p>}
      {page.conflicts?.slice(0, MOST_LISTED).map((row, index) => (
        <p key={index} class="note clash">
          {conflictWords(row)}
        </p>
      ))}
      {threadsOn.get(null)?.map((thread) => (
        <ThreadView key={thread.number} thread={thread} showsTopic />
      ))}
      <ChangeList
        things={things}
        current={topic.value?.entity}
        onChoose={({ key, type }) => frameChanges(type ? [] : [key])}
        standsOut={({ key }) => threadsOn.has(key) || noveltyOf(key)?.isNew === false}
        lead={(thing) => (
          <Tick subject={subject} things={[thing]} label={`Include ${thing.name}`} />
        )}
        leadOfMany={(many, sentence) => (
          <Tick subject={subject} things={many} label={`Include ${sentence}`} />
        )}
        trail={(thing) =>
          subject.kind === "proposal" &&
          !thing.isSettings && (
            <IconButton icon={MessageSquarePlus} label="Discuss" onClick={() => commentOn(thing)} />
          )
        }
        below={({ key }) => (
          <>
            <Novelty of={key} />
            {threadsOn.get(key)?.map((thread) => (
              <ThreadView key={thread.number} thread={thread} />
            ))}
          </>
        )}
      />
    </div>
  );
}

function Novelty({ of }: { of: string }) {
  const novelty = noveltyOf(of);
  if (!novelty) return null;
  return (
    <div class="novelty">
      <p>{novelty.isNew ? "New" : "Changed"} since you last looked</p>
      {novelty.lines.slice(0, MOST_LISTED).map((line, index) => (
        <ChangedField key={index} line={line} />
      ))}
    </div>
  );
}

function Verdict({ subject, page, things }: Props) {
  const { kind, id } = subject;
  const [part, reason] = [tickedPart.value, draft.value.trim()];
  const isUndone =
    kind === "entry" && history.value?.entries.some((it) => it.entry === id && it.undone);
  const isSettled = areTicksTrue.value && editsInDiff.value === ownEdits.value && !isDeciding.value;
  const takeTicked = () =>
    take(subject, page, part, ({ reply }) => list(reply.conflicts).map(conflictWords));
  const rejectIt = async () => (await reject(subject, reason)) && setDraft("", String(id));
  return (
    <div class="verdict">
      {kind === "proposal" && (
        <Button title="What you have written is sent as the reason" onClick={rejectIt}>
          {reason ? "Reject with reason" : "Reject"}
        </Button>
      )}
      {kind === "checkpoint" && (
        <Button onClick={() => deleteCheckpoint(String(id))}>Delete checkpoint</Button>
      )}
      {isUndone && <small>This edit is undone.</small>}
      <Button
        tone="primary"
        disabled={(part ?? things).length === 0 || isUndone || !isSettled}
        onClick={takeTicked}
      >
        {part ? `${WORDS[kind].verb} ${part.length}` : WORDS[kind].verb}
      </Button>
    </div>
  );
}
