// Who did what, newest first.
import { Bot, HardDrive, User } from "lucide-preact";
import { get } from "../live/api";
import type { JournalEvent } from "../live/types";
import { isNumber, text } from "../scene/values";
import { counted, sentenceCase } from "./format";
import { useRead } from "./use-read";

const MOST_SHOWN = 200;
const SOURCES = {
  human: { icon: User, name: "Person" },
  disk: { icon: HardDrive, name: "File on disk" },
  agent: { icon: Bot, name: "Agent" },
};
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

async function readOn(known: JournalEvent[] = []): Promise<JournalEvent[]> {
  const page = async (query: string) =>
    (await get<{ editor: JournalEvent[] }>(`editor-journal?limit=${MOST_SHOWN}${query}`)).editor;
  const last = known.at(-1);
  const fresh = await page(last ? `&since=${last.seq}` : "");
  // A full page may not reach the present, and the present is what matters.
  const events = last && fresh.length === MOST_SHOWN ? await page("") : [...known, ...fresh];
  return events
    .filter(({ type }, index) => type !== "!select" || index === events.length - 1)
    .slice(-MOST_SHOWN);
}

function summary({ type, payload }: JournalEvent): string {
  const [verb, label] = [sentenceCase(type.replace("!", "")), text(payload.label)];
  const needsVerb = (type === "!undo" || type === "!redo") && !label.startsWith(verb);
  return needsVerb && label ? `${verb}: ${label}` : label || verb;
}

export function History() {
  const events = useRead(readOn)?.filter(({ type }) => type !== "!select");
  if (!events) return null;
  if (events.length === 0) return <p class="empty">Edits by agents and people appear here.</p>;
  return (
    <ol class="log">
      {events.reverse().map((event) => {
        const { seq, ts, source, actor, payload } = event;
        const { icon: Icon, name } = SOURCES[source as keyof typeof SOURCES] ?? SOURCES.agent;
        return (
          <li key={seq}>
            <span class={`who ${source}`}>
              <Icon size={13} />
              <span class="grow">{actor ?? name}</span>
            </span>
            <span class="grow">
              {summary(event)}
              {isNumber(payload.count) && <small>{counted(payload.count, "op")}</small>}
              {text(payload.reason) && <small>{text(payload.reason)}</small>}
            </span>
            <time>{CLOCK.format(ts)}</time>
          </li>
        );
      })}
    </ol>
  );
}
