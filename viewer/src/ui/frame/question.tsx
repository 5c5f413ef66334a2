// The dialog that asks the one open question.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Answer, type Question, question } from "../../live/notices";
import { Button } from "../controls";

const MOST_ITEMS = 8;

export function QuestionDialog() {
  return question.value && <Dialog key={question.value} asked={question.value} />;
}

function Dialog({ asked }: { asked: Question }) {
  const { title, detail, items = [], input, answers } = asked;
  const dialog = useRef<HTMLDialogElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const isBusy = useRef(false);
  const [fault, setFault] = useState("");
  useLayoutEffect(() => {
    dialog.current?.showModal();
    field.current?.select();
    return asked.onClose;
  }, []);

  const close = () => {
    dialog.current?.close();
    // The answer may have led to another question.
    if (question.value === asked) question.value = null;
  };
  const answer = async (chosen?: Answer) => {
    if (isBusy.current) return;
    isBusy.current = true;
    const outcome = await chosen?.run(field.current?.value.trim() ?? "");
    isBusy.current = false;
    if (typeof outcome === "string") setFault(outcome);
    else close();
  };

  return (
    <dialog ref={dialog} aria-label={title} onCancel={close}>
      <h2>{title}</h2>
      <p>{detail}</p>
      {items.length > 0 && (
        <ul>
          {items.slice(0, MOST_ITEMS).map((item, index) => (
            <li key={index}>{item}</li>
          ))}
          {items.length > MOST_ITEMS && <li>and {items.length - MOST_ITEMS} more</li>}
        </ul>
      )}
      {input && (
        <label>
          {input.label}
          <input
            ref={field}
            defaultValue={input.value}
            aria-invalid={!!fault}
            onInput={() => setFault("")}
            onKeyDown={(event) => {
              if (event.key !== "Enter" || event.isComposing) return;
              event.preventDefault();
              void answer(answers.at(-1));
            }}
          />
        </label>
      )}
      {fault && (
        <p class="fault" role="alert">
          {fault}
        </p>
      )}
      <footer>
        <Button onClick={close}>Cancel</Button>
        {answers.map((it) => (
          <Button key={it.label} tone={it.danger ? "danger" : "primary"} onClick={() => answer(it)}>
            {it.label}
          </Button>
        ))}
      </footer>
    </dialog>
  );
}
