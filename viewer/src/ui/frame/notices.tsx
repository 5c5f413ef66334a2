// Passing notices, and banners for what stays wrong.

import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from "lucide-preact";
import { unansweredEdits } from "../../live/api";
import type { EditorState } from "../../live/contract";
import { forPeople, worded } from "../../live/messages";
import { dismiss, keep, notices, type Offer } from "../../live/notices";
import { save, setMode } from "../../live/saving";
import { activePath, connection, state } from "../../live/store";
import { counted, fileName, sentenceCase } from "../../live/words";
import { Button, IconButton } from "../kit/buttons";
import { FirstFew } from "../kit/first-few";

const ICONS = { error: CircleAlert, warning: TriangleAlert, info: Info, done: CircleCheck };

export function Notices() {
  return (
    <div class="notices">
      {notices.value.map((notice) => {
        const { tone, title, detail, items = [], offers, progress } = notice;
        const Icon = ICONS[tone];
        const close = () => dismiss((other) => other === notice);
        return (
          <div key={title} class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
            <Icon size={16} />
            <div>
              <strong>{title}</strong>
              {detail && <p>{detail}</p>}
              <div class="items">
                <FirstFew
                  most={3}
                  rows={items.map((item, index) => <p key={index}>{item}</p>)}
                  onOpen={() => keep(notice)}
                />
              </div>
              {progress !== undefined && (
                <progress aria-label={title} value={progress < 1 ? progress : undefined} />
              )}
              {offers?.map(({ label, run }) => (
                <Button
                  key={label}
                  onClick={() => {
                    close();
                    run();
                  }}
                >
                  {label}
                </Button>
              ))}
            </div>
            {tone !== "done" && progress === undefined && (
              <IconButton icon={X} label="Dismiss" onClick={close} />
            )}
          </div>
        );
      })}
    </div>
  );
}

type Banner = [text: string, ...offers: Offer[]];

function modeChange({ previousMode: was, persistenceMode: now }: EditorState): Banner | false {
  if (!was || was === now) return false;
  return [
    `The mode was ${sentenceCase(was)}, but the daemon has started in ${sentenceCase(now)}.`,
    { label: `Always use ${sentenceCase(was)}`, run: () => setMode(was, true) },
    { label: `Keep ${sentenceCase(now)}`, run: () => setMode(now) },
  ];
}

const AWAY: Partial<Record<typeof connection.value, string>> = {
  lost: "Disconnected from the daemon, and reconnecting.",
  silent: "The daemon hasn't answered for a minute. It may be paused, or still at work.",
};

function banners(): Banner[] {
  const away = AWAY[connection.value];
  if (away) {
    const count = unansweredEdits.value;
    const waiting =
      count > 0 ? ` Keep this page open: ${counted(count, "edit")} will be sent.` : "";
    return [[`${away} What you see may be out of date.${waiting}`]];
  }
  if (!state.value) return [];
  const { rendererConnected, diskError, fileMissing, warnings } = worded(state.value);
  const all: (Banner | false)[] = [
    !rendererConnected && ["No renderer is connected, so there is no live scene to show."],
    !!diskError && [`This document's file can't be read. ${forPeople(diskError)}`],
    !!fileMissing && [
      `${fileName(activePath.value)} has been deleted from the disk. Only the daemon still has it.`,
      { label: "Write it again", run: () => save({ scenePath: activePath.value }) },
    ],
    modeChange(state.value),
    ...warnings.map((warning): Banner => [forPeople(warning)]),
  ];
  return all.filter((banner) => banner !== false);
}

export function Banners() {
  return (
    <div class="banners" role="status">
      {banners().map(([text, ...offers]) => (
        <p key={text}>
          <TriangleAlert size={14} />
          <span>{text}</span>
          {offers.map(({ label, run }) => (
            <Button key={label} onClick={run}>
              {label}
            </Button>
          ))}
        </p>
      ))}
    </div>
  );
}
