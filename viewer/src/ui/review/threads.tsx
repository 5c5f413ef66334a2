// A thread of comments, and the field in which the next comment is written.
import { X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import {
  draft,
  replyTo,
  resolve,
  sendDraft,
  setDraft,
  type Thread,
  topic,
} from "../../live/comments";
import { shownProposal } from "../../live/store";
import { Button, IconButton } from "../kit/buttons";
import { focusHome, focusOn } from "../kit/focus";
import { When, Who } from "../kit/who";

export function focusComposer(): void {
  focusOn("comment");
}

/** `showsTopic` is for one that isn't listed under the thing that it is about. */
export function ThreadView({ thread, showsTopic }: { thread: Thread; showsTopic?: boolean }) {
  const { number, first, comments } = thread;
  const [isUnfolded, unfold] = useState(false);
  const isAnswered = topic.value?.replyTo === first.id;
  const element = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isAnswered) element.current?.scrollIntoView({ block: "nearest" });
  }, [isAnswered, comments.length]);
  const answer = () => {
    replyTo(thread);
    focusComposer();
  };

  return (
    <section ref={element} class="thread" aria-label={`Thread ${number}`} aria-current={isAnswered}>
      <span class={first.resolved ? "pin resolved" : "pin"}>{number}</span>
      {first.resolved && !isUnfolded ? (
        <button type="button" class="folded" title="Resolved" onClick={() => unfold(true)}>
          <span class="grow">Resolved: {first.text}</span>
        </button>
      ) : (
        <div>
          {showsTopic && first.entity && <small>On {first.entityName || first.entity}</small>}
          {comments.map(({ id, source, actor, ts, text }) => (
            <article key={id}>
              <div>
                <Who source={source} actor={actor} />
                <When ts={ts} />
              </div>
              <blockquote dir="auto">{text}</blockquote>
            </article>
          ))}
          <footer>
            {shownProposal.value && (
              <button type="button" class="link" onClick={answer}>
                Reply
              </button>
            )}
            <button type="button" class="link" onClick={() => resolve(thread, !first.resolved)}>
              {first.resolved ? "Reopen" : "Resolve"}
            </button>
          </footer>
        </div>
      )}
    </section>
  );
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.isComposing) return;
  if (event.key === "Escape") focusHome();
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  void sendDraft();
}

export function Composer() {
  const about = topic.value;
  const words = about?.replyTo ? `Reply in ${about.name}` : `On ${about?.name ?? "the proposal"}`;
  return (
    <div class="composer">
      <div>
        <small class="grow">{words}</small>
        {about && (
          <IconButton icon={X} label="Write on the whole" onClick={() => (topic.value = null)} />
        )}
      </div>
      <div>
        <textarea
          id="comment"
          aria-label="Comment"
          placeholder={about ? "Write a comment" : "Click a thing, or write here"}
          rows={2}
          maxLength={10_000}
          dir="auto"
          data-draft={draft.value !== ""}
          value={draft.value}
          onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <Button disabled={!draft.value.trim()} title="Enter" onClick={sendDraft}>
          Send
        </Button>
      </div>
    </div>
  );
}
