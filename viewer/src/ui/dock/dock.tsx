// The tabs under the viewport.
import { signal } from "@preact/signals";
import { ChevronDown, ChevronUp } from "lucide-preact";
import type { ComponentChildren, ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { proposals } from "../../live/review";
import { state } from "../../live/store";
import { Assets, AssetTools } from "../assets/panel";
import { IconButton } from "../kit/buttons";
import { Splitter } from "../kit/splitter";
import { ReviewTools, Subjects } from "../review/subjects";
import { Changes, ChangeTools } from "./changes";
import { Conflicts, ConflictTools, shownConflicts } from "./conflicts";
import { History } from "./history";
import { Problems } from "./problems";

interface Tab {
  name: string;
  Panel: ComponentType;
  Tools?: ComponentType;
  badge?: ComponentChildren;
}

const chosen = signal(localStorage.getItem("tab") ?? "Assets");
const isOpen = signal(true);

function show(name: string): void {
  chosen.value = name;
  if (name !== "Conflicts") localStorage.setItem("tab", name);
  isOpen.value = true;
}

export function Dock() {
  const conflicts = shownConflicts.value.length;
  const waiting = proposals.value?.proposals.length ?? 0;
  const unsaved = state.value?.unsavedChanges && <i class="dot" />;
  const changes: Tab = { name: "Changes", Panel: Changes, Tools: ChangeTools, badge: unsaved };
  const tabs: Tab[] = [
    { name: "Assets", Panel: Assets, Tools: AssetTools },
    { name: "History", Panel: History },
    changes,
    {
      name: "Review",
      Panel: Subjects,
      Tools: ReviewTools,
      badge: waiting > 0 && <b class="count">{waiting}</b>,
    },
    { name: "Problems", Panel: Problems },
  ];
  if (conflicts > 0) {
    const badge = <b class="count bad">{conflicts}</b>;
    tabs.push({ name: "Conflicts", Panel: Conflicts, Tools: ConflictTools, badge });
  }
  const tab = tabs.find(({ name }) => name === chosen.value) ?? changes;

  useEffect(() => {
    if (conflicts > 0) show("Conflicts");
  }, [conflicts > 0]);

  return (
    <section class={isOpen.value ? "panel dock open" : "panel dock"} aria-label="Activity">
      <header>
        <div role="tablist" aria-label="Panels">
          {tabs.map(({ name, badge }) => (
            <button
              key={name}
              type="button"
              role="tab"
              aria-selected={name === tab.name}
              onClick={() => show(name)}
            >
              {name}
              {badge}
            </button>
          ))}
        </div>
        {isOpen.value && tab.Tools && <tab.Tools />}
        <IconButton
          icon={isOpen.value ? ChevronDown : ChevronUp}
          label={isOpen.value ? "Collapse" : "Expand"}
          onClick={() => {
            isOpen.value = !isOpen.value;
          }}
        />
      </header>
      {isOpen.value && (
        <div role="tabpanel" aria-label={tab.name}>
          <tab.Panel />
        </div>
      )}
      {isOpen.value && <Splitter name="dock" edge="top" least={110} />}
    </section>
  );
}
