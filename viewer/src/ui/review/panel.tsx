// Beside the viewport during a review: the changes, each with a tick box, and the verdict.
import { X } from "lucide-preact";
import { Refusal } from "../../live/api";
import type { WholeDiff } from "../../live/diffs";
import {
  changeCount,
  changes,
  deleteCheckpoint,
  endReview,
  history,
  MOST_REVIEWED,
  proposals,
  reject,
  type Subject,
  take,
  unticked,
} from "../../live/review";
import { counted, explain } from "../../live/words";
import { fields, list, text } from "../../scene/values";
import { frameChanges } from "../../space/places";
import { ChangeList } from "../changes/list";
import { type Thing, thingsOf } from "../changes/things";
import { placeOf, valueWords } from "../changes/values";
import { Button, IconButton } from "../controls";

const WORDS = {
  proposal: { kind: "Proposal", verb: "Accept", none: "It holds no changes yet." },
  entry: { kind: "Edit", verb: "Revert", none: "It changed nothing here." },
  checkpoint: { kind: "Since the checkpoint", verb: "Restore", none: "Nothing has changed since." },
};

/** The reason of a conflict whose values say it all. */
const BOTH_CHANGED = "It was changed since.";

function conflictWords(row: unknown): string {
  const { name, path, pointer, trait, field, live, wanted, reason } = fields(row);
  const { label, schema } = placeOf({
    pointer: text(pointer),
    trait: text(trait),
    field: text(field),
  });
  const who = text(name) || text(path);
  const isExplained = !!reason && reason !== BOTH_CHANGED;
  if (isExplained && (pointer || !(live || wanted))) return `${who}: ${text(reason)}`;
  if (!trait && !field && !pointer)
    return `${who} was ${live == null ? "deleted" : "changed or built on"}`;
  return `${who}: ${label} is now ${valueWords(live, schema)}, and would become ${valueWords(wanted, schema)}`;
}

export function ReviewPanel({ subject }: { subject: Subject }) {
  const page = changes.value;
  const { kind, id, title } = subject;
  const about =
    kind === "proposal"
      ? proposals.value?.proposals.find(({ name }) => name === id)?.description
      : kind === "entry" && history.value?.entries.find(({ entry }) => entry === id)?.label;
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
      {page instanceof Refusal ? (
        <p class="empty">{Object.values(explain(page)).join(". ")}</p>
      ) : (
        page && <Verdict subject={subject} page={page} />
      )}
    </>
  );
}

function Verdict({ subject, page }: { subject: Subject; page: WholeDiff }) {
  const { kind, id } = subject;
  const things = thingsOf(page);
  const isTicked = ({ key }: Thing) => !unticked.value.has(key);
  const ticked = things.filter(isTicked);
  const isWhole = ticked.length === things.length;
  const isUndone =
    kind === "entry" && history.value?.entries.some((it) => it.entry === id && it.undone);
  const tick = (some: Thing[], on: boolean) => {
    const keys = new Set(some.map(({ key }) => key));
    unticked.value = new Set(
      on ? [...unticked.value].filter((key) => !keys.has(key)) : [...unticked.value, ...keys],
    );
  };
  const takeTicked = () =>
    take(subject, page, isWhole ? undefined : ticked.flatMap(({ key }) => key || []), ({ reply }) =>
      list(reply.conflicts).map(conflictWords),
    );

  return (
    <>
      {things.length > 0 && (
        <label class="note">
          <input
            type="checkbox"
            aria-label="All changes"
            checked={isWhole}
            indeterminate={!isWhole && ticked.length > 0}
            onChange={() => tick(things, !isWhole)}
          />
          {isWhole
            ? `${counted(changeCount(page.diff, ...(page.documents ?? [])), "change")} to ${counted(things.length, "thing")}`
            : `${ticked.length} of ${things.length}`}
          {page.nextCursor && `, in the first ${MOST_REVIEWED} changes`}
        </label>
      )}
      <div class="scroll">
        {things.length === 0 && <p class="empty">{WORDS[kind].none}</p>}
        {page.conflicts?.slice(0, 20).map((row, index) => (
          <p key={index} class="note clash">
            {conflictWords(row)}
          </p>
        ))}
        <ChangeList
          things={things}
          onChoose={({ key, type }) => frameChanges(type ? [] : [key])}
          lead={(thing) => (
            <input
              type="checkbox"
              aria-label={`Include ${thing.name}`}
              checked={isTicked(thing)}
              disabled={!thing.key}
              onChange={() => tick([thing], !isTicked(thing))}
            />
          )}
        />
      </div>
      <div class="verdict">
        {kind === "proposal" && <Button onClick={() => reject(String(id))}>Reject</Button>}
        {kind === "checkpoint" && (
          <Button onClick={() => deleteCheckpoint(String(id))}>Delete checkpoint</Button>
        )}
        {isUndone && <small>This edit is undone.</small>}
        <Button tone="primary" disabled={ticked.length === 0 || isUndone} onClick={takeTicked}>
          {isWhole ? WORDS[kind].verb : `${WORDS[kind].verb} ${ticked.length}`}
        </Button>
      </div>
    </>
  );
}
