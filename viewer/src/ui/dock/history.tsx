// The History tab: who did what, newest first, writes of files included.
import type { JournalEvent } from "../../live/contract";
import { journal, takenBack } from "../../live/journal";
import { history, review } from "../../live/review";
import { activePath } from "../../live/store";
import { fileName, sentenceCase } from "../../live/words";
import { fields, list, text } from "../../scene/values";
import { When, Who } from "../kit/who";

function summary({ type, payload }: JournalEvent): string {
  const [verb, label] = [sentenceCase(type.replace("!", "")), text(payload.label)];
  if (type === "!write") return `Wrote ${fileName(text(payload.path))}`;
  const needsVerb = (type === "!undo" || type === "!redo") && !label.startsWith(verb);
  return needsVerb && label ? `${verb}: ${label}` : label || verb;
}

/** The files that it is about. A write names its own. */
function documentsOf(event: JournalEvent): string {
  const { path } = { ...event.payload, ...fields(event) };
  const paths = path === undefined ? list(event.payload.documents ?? event.payload.paths) : [path];
  return event.type === "!write" ? "" : paths.map((it) => fileName(text(it))).join(", ");
}

/** An edit that the shown document's history still has opens for review. */
function EventTitle({ event }: { event: JournalEvent }) {
  const { entry, reason, label } = event.payload;
  const title = summary(event);
  const kept = history.value?.entries.find((it) => it.entry === entry);
  const open = () =>
    kept && review({ kind: "entry", id: kept.entry, title, scenePath: activePath.value });
  // An agent's label can say anything, so what it really did goes beside it.
  const done = event.source === "human" ? undefined : kept?.summary;
  const aside = text(reason) || (event.type === "!write" ? text(label) : done);
  const fate = !["!undo", "!redo"].includes(event.type) && takenBack.value.get(entry);
  return (
    <>
      <button type="button" class="link" disabled={!kept} onClick={open}>
        {title}
      </button>
      {fate && <span class="tag">{fate}</span>}
      {aside !== title && <small>{aside}</small>}
    </>
  );
}

export function History() {
  const events = journal.value?.editor.filter(({ type }) => type !== "!select");
  if (!events) return null;
  if (events.length === 0) return <p class="empty">Edits by agents and people appear here.</p>;
  return (
    <ol class="log scroll">
      {events.reverse().map((event) => (
        <li key={event.seq}>
          <Who {...event} />
          <span class="wrap">
            <EventTitle event={event} />
          </span>
          <small>{documentsOf(event)}</small>
          <When ts={event.ts} />
        </li>
      ))}
    </ol>
  );
}
