// Who did something, and when.
import { Bot, HardDrive, User } from "lucide-preact";

const SOURCES = {
  human: { icon: User, name: "Person" },
  disk: { icon: HardDrive, name: "File on disk" },
  agent: { icon: Bot, name: "Agent" },
};
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const CALENDAR = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export function Who({ source = "agent", actor }: { source?: string; actor?: string | null }) {
  const { icon: Icon, name } = SOURCES[source as keyof typeof SOURCES] ?? SOURCES.agent;
  return (
    <span class={`who ${source}`} title={actor ?? name}>
      <Icon size={13} />
      <span class="grow">{actor ?? name}</span>
    </span>
  );
}

export function When({ ts }: { ts: number }) {
  const date = new Date(ts);
  const isToday = date.toDateString() === new Date().toDateString();
  return <time title={date.toLocaleString()}>{(isToday ? CLOCK : CALENDAR).format(date)}</time>;
}
