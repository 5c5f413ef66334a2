// The tabs under the viewport: history, unsaved changes and conflicts.
import { ChevronDown, ChevronUp } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { act } from "../live/calls";
import { save } from "../live/files";
import { snapshots, state } from "../live/store";
import { Changes, Conflicts, resolve } from "./changes";
import { IconButton } from "./controls";
import { History } from "./history";

type Tab = "History" | "Changes" | "Conflicts";

export function Dock() {
  const [chosen, setChosen] = useState<Tab>("History");
  const [open, setOpen] = useState(true);
  const conflicts = state.value?.conflicts.length ?? 0;
  const unsaved = state.value?.unsavedChanges ?? false;
  const tabs: Tab[] = conflicts > 0 ? ["History", "Changes", "Conflicts"] : ["History", "Changes"];
  const tab = tabs.includes(chosen) ? chosen : "Changes";
  const show = (tab: Tab) => {
    setChosen(tab);
    setOpen(true);
  };
  const button = (label: string, onClick: () => void, disabled = false) => (
    <button key={label} type="button" class="button" disabled={disabled} onClick={onClick}>
      {label}
    </button>
  );

  useEffect(() => {
    if (conflicts > 0) show("Conflicts");
  }, [conflicts > 0]);

  return (
    <section class={open ? "panel dock open" : "panel dock"} aria-label="Activity">
      <header>
        <div role="tablist" class="grow">
          {tabs.map((name) => (
            <button
              key={name}
              type="button"
              role="tab"
              aria-selected={name === tab}
              onClick={() => show(name)}
            >
              {name}
              {name === "Changes" && unsaved && <i class="dot" />}
              {name === "Conflicts" && <b class="count">{conflicts}</b>}
            </button>
          ))}
        </div>
        {tab === "Changes" && [
          button("Revert", () => act("revert-scene"), !unsaved),
          button("Save changes", () => save(), !unsaved),
        ]}
        {tab === "Conflicts" && [
          button("Keep all mine", () => resolve("live")),
          button("Keep all disk", () => resolve("disk")),
        ]}
        <IconButton
          icon={open ? ChevronDown : ChevronUp}
          label={open ? "Collapse" : "Expand"}
          onClick={() => setOpen(!open)}
        />
      </header>
      {open && (
        // After a snapshot the daemon may be another run, whose journal counts afresh.
        <div key={snapshots.value} class="scroll" role="tabpanel" aria-label={tab}>
          {tab === "History" && <History />}
          {tab === "Changes" && <Changes />}
          {tab === "Conflicts" && <Conflicts />}
        </div>
      )}
    </section>
  );
}
