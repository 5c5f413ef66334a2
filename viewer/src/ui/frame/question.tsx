// The dialog that asks the one open question.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { documents, openDocument } from "../../live/documents";
import { type Answer, type FormField, type OpenQuestion, question } from "../../live/notices";
import { activePath, shownProposal } from "../../live/store";
import { fileName } from "../../live/words";
import { Button } from "../kit/buttons";
import { FirstFew } from "../kit/first-few";

const MOST_ITEMS = 8;

export function QuestionDialog() {
  return question.value && <Dialog key={question.value} asked={question.value} />;
}

function FormRow({ field }: { field: FormField }) {
  const { label } = field;
  const id = `form-${label.replace(/\W+/g, "-")}`;
  return (
    <>
      <label for={id}>{label}</label>
      {"choices" in field ? (
        <select id={id} name={label} multiple size={6}>
          {field.choices.map((it) => (
            <option key={it.value} value={it.value}>
              {it.label}
            </option>
          ))}
        </select>
      ) : typeof field.value === "boolean" ? (
        <input id={id} name={label} type="checkbox" defaultChecked={field.value} />
      ) : (
        <input id={id} name={label} defaultValue={field.value} placeholder={field.placeholder} />
      )}
    </>
  );
}

/** Someone may have opened another document since. Resolves to why there is no way back to it. */
async function returnTo({ scenePath, proposal }: OpenQuestion): Promise<string | null> {
  if (proposal && proposal !== shownProposal.value) {
    return `This was for the proposal “${proposal}”, which is no longer shown.`;
  }
  if (scenePath === activePath.value) return null;
  const exists = scenePath || documents.value.some(({ path }) => !path);
  if (exists && (await openDocument(scenePath))) return null;
  return `This was for ${fileName(scenePath)}, which can't be opened any more.`;
}

function Dialog({ asked }: { asked: OpenQuestion }) {
  const { title, detail, items = [], input, answers } = asked;
  const dialog = useRef<HTMLDialogElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const form = useRef<HTMLFormElement>(null);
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
    const [typed, filled] = [field.current?.value.trim(), new FormData(form.current ?? undefined)];
    const outcome = (await returnTo(asked)) ?? (await chosen?.run(typed ?? "", filled));
    isBusy.current = false;
    if (typeof outcome === "string") setFault(outcome);
    else close();
  };

  return (
    <dialog ref={dialog} aria-label={title} onCancel={close}>
      <h2>{title}</h2>
      <p>{detail}</p>
      {items.length > 0 && (
        <div class="items">
          <FirstFew
            most={MOST_ITEMS}
            rows={items.map((item, index) => <p key={index}>{item}</p>)}
          />
        </div>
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
      {asked.form && (
        <form
          ref={form}
          onInput={() => setFault("")}
          onSubmit={(event) => {
            event.preventDefault();
            void answer(answers.at(-1));
          }}
        >
          {asked.form.map((it) => (
            <FormRow key={it.label} field={it} />
          ))}
          <button type="submit" hidden />
        </form>
      )}
      {asked.scenePath !== activePath.value && !isBusy.current && (
        <p class="meanwhile">
          {fileName(activePath.value)} was opened meanwhile. Your answer takes you back to{" "}
          {fileName(asked.scenePath)}.
        </p>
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
