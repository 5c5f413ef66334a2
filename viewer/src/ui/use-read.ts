// Keeps the answer to a read fresh while the scene changes, without flooding the daemon.
import { useEffect, useState } from "preact/hooks";
import { state, worldVersion } from "../live/store";

const REST_MS = 250;

/** `read` gets its previous answer, and runs again after a change, but never twice at once. */
export function useRead<T>(read: (previous: T | undefined) => Promise<T>): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    let latest: T | undefined;
    let [mounted, stale, reading] = [true, false, false];
    const refresh = async () => {
      stale = true;
      if (reading) return;
      reading = true;
      while (stale && mounted) {
        stale = false;
        // The banner tells of a daemon that is away, and its return is a change.
        latest = await read(latest).catch(() => latest);
        setAnswer(latest);
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }
      reading = false;
    };
    const subscriptions = [state.subscribe(refresh), worldVersion.subscribe(refresh)];
    return () => {
      mounted = false;
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  }, []);
  return answer;
}
