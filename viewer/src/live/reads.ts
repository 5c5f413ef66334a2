// Keeps the answer to a read fresh, without flooding the daemon.
import { effect, type ReadonlySignal, signal, untracked } from "@preact/signals";

const REST_MS = 250;

/**
 * While someone watches the result, `read` runs again after each change of a `cause`, but never
 * twice at once. A failure keeps the last answer: the banner tells of a daemon that is away.
 * Answers are compared as JSON, so one must hold no Map or Set.
 */
export function fresh<T>(
  causes: ReadonlySignal<unknown>[],
  read: () => Promise<T>,
): ReadonlySignal<T | undefined> {
  let [stale, reading] = [false, false];
  let stop = () => {};
  const refresh = async () => {
    stale = true;
    if (reading) return;
    reading = true;
    while (stale) {
      stale = false;
      const latest = await read().catch(() => answer.peek());
      if (JSON.stringify(latest) !== JSON.stringify(answer.peek())) answer.value = latest;
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
    reading = false;
  };
  const answer = signal<T | undefined>(undefined, {
    watched() {
      stop = effect(() => {
        for (const cause of causes) void cause.value;
        void untracked(refresh);
      });
    },
    unwatched: () => stop(),
  });
  return answer;
}
