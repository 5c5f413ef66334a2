// Notices, standing banners and the question dialog.
import { CircleAlert, CircleCheck, TriangleAlert, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { dismiss, notices, type Question, question } from "../live/notices";
import { connection, state } from "../live/store";
import { IconButton } from "./controls";

const ICONS = { error: CircleAlert, warning: TriangleAlert, done: CircleCheck };

export function Notices() {
  return (
    <div class="notices">
      {notices.value.map((notice) => {
        const { tone, title, detail, action } = notice;
        const Icon = ICONS[tone];
        return (
          <div key={title} class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
            <Icon size={16} />
            <div class="grow">
              <strong>{title}</strong>
              {detail && <p>{detail}</p>}
              {action && (
                <button
                  type="button"
                  class="button"
                  onClick={() => {
                    dismiss(notice);
                    action.run();
                  }}
                >
                  {action.label}
                </button>
              )}
            </div>
            {detail && <IconButton icon={X} label="Dismiss" onClick={() => dismiss(notice)} />}
          </div>
        );
      })}
    </div>
  );
}

function standingProblems(): string[] {
  if (connection.value === "lost") {
    return ["Disconnected from the daemon. What you see may be out of date. Reconnecting…"];
  }
  if (!state.value) return [];
  const { rendererConnected, diskError, warnings } = state.value;
  return [
    ...(rendererConnected ? [] : ["No renderer is connected, so there is no live scene to show."]),
    ...(diskError ? [`The scene's file can't be read. ${diskError}`] : []),
    ...warnings.slice(0, 3),
  ];
}

export function Banners() {
  return (
    <div class="banners" role="status">
      {standingProblems().map((problem) => (
        <p key={problem}>
          <TriangleAlert size={14} />
          {problem}
        </p>
      ))}
    </div>
  );
}

export function QuestionDialog() {
  return question.value && <Dialog key={question.value.title} {...question.value} />;
}

function Dialog({ title, detail, input, answers }: Question) {
  const dialog = useRef<HTMLDialogElement>(null);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    field.current?.select();
  }, []);

  const close = () => {
    dialog.current?.close();
    question.value = null;
  };
  const answer = (run?: (text: string) => void) => {
    if (field.current && !field.current.reportValidity()) return;
    close();
    run?.(field.current?.value.trim() ?? "");
  };

  return (
    <dialog ref={dialog} aria-label={title} onCancel={close}>
      <h2>{title}</h2>
      <p>{detail}</p>
      {input && (
        <label>
          {input.label}
          <input
            ref={field}
            required
            defaultValue={input.value}
            onKeyDown={(event) => {
              if (event.key !== "Enter") return;
              event.preventDefault();
              answer(answers.at(-1)?.run);
            }}
          />
        </label>
      )}
      <footer>
        <button type="button" class="button" onClick={close}>
          Cancel
        </button>
        {answers.map(({ label, danger, run }) => (
          <button
            key={label}
            type="button"
            class={`button ${danger ? "danger" : "primary"}`}
            onClick={() => answer(run)}
          >
            {label}
          </button>
        ))}
      </footer>
    </dialog>
  );
}
