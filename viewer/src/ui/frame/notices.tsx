// Passing notices, and banners for what stays wrong.

import { signal } from "@preact/signals";
import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from "lucide-preact";
import type { EditorState } from "../../live/contract";
import { dismiss, notices, type Offer } from "../../live/notices";
import { save, setMode } from "../../live/saving";
import { activePath, connection, state } from "../../live/store";
import { fileName, forPeople, sentenceCase } from "../../live/words";
import { Button, IconButton } from "../controls";

const ICONS = { error: CircleAlert, warning: TriangleAlert, info: Info, done: CircleCheck };

export function Notices() {
  return (
    <div class="notices">
      {notices.value.map((notice) => {
        const { tone, title, detail, offers, progress } = notice;
        const Icon = ICONS[tone];
        const close = () => dismiss((other) => other === notice);
        return (
          <div key={title} class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
            <Icon size={16} />
            <div>
              <strong>{title}</strong>
              {detail && <p>{detail}</p>}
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
            {detail && <IconButton icon={X} label="Dismiss" onClick={close} />}
          </div>
        );
      })}
    </div>
  );
}

type Banner = [text: string, ...offers: Offer[]];

const modeChangeSeen = signal(false);

function modeChange({ previousMode: was, persistenceMode: now }: EditorState): Banner | false {
  if (!was || was === now || modeChangeSeen.value) return false;
  const seen = () => {
    modeChangeSeen.value = true;
  };
  return [
    `The mode was ${sentenceCase(was)}, but the daemon has started in ${sentenceCase(now)}.`,
    { label: `Always use ${sentenceCase(was)}`, run: () => setMode(was, true) },
    { label: `Keep ${sentenceCase(now)}`, run: seen },
  ];
}

function banners(): Banner[] {
  if (connection.value === "lost") {
    return [["Disconnected from the daemon. What you see may be out of date. Reconnecting…"]];
  }
  if (connection.value === "silent") {
    return [["The daemon doesn't answer. What you see may be out of date, and your edits wait."]];
  }
  if (!state.value) return [];
  const { rendererConnected, diskError, fileMissing, warnings } = state.value;
  const all: (Banner | false)[] = [
    !rendererConnected && ["No renderer is connected, so there is no live scene to show."],
    !!diskError && [`This document's file can't be read. ${forPeople(diskError)}`],
    !!fileMissing && [
      `${fileName(activePath.value)} has been deleted from the disk. Only the daemon still has it.`,
      { label: "Write it again", run: () => save({ scenePath: activePath.value }) },
    ],
    modeChange(state.value),
    ...warnings.slice(0, 3).map((warning): Banner => [forPeople(warning) || warning]),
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
