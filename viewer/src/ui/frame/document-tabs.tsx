// A tab for each open scene and prefab.
import { ChevronDown, TriangleAlert, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { documents, openDocument } from "../../live/documents";
import { closeDocument } from "../../live/saving";
import { fileName, pathParts } from "../../live/words";
import { Menu, once } from "../kit/buttons";
import { iconOfAsset } from "../kit/icons";

function everyDocument() {
  const items = documents.value.map(({ path, type, unsavedChanges, diskError }) => ({
    label: fileName(path),
    icon: iconOfAsset(type),
    note: diskError ? "broken" : unsavedChanges ? "unsaved" : undefined,
    run: () => openDocument(path),
  }));
  return [{ items }];
}

export function DocumentTabs() {
  const all = documents.value;
  const strip = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useLayoutEffect(() => {
    const tabs = strip.current;
    if (!tabs) return;
    const watcher = new ResizeObserver(() => {
      setOverflows(tabs.scrollWidth > tabs.clientWidth);
      tabs.querySelector(".active")?.scrollIntoView({ block: "nearest" });
    });
    watcher.observe(tabs);
    return () => watcher.disconnect();
  }, [all.map((it) => [it.path, it.active, it.unsavedChanges]).join()]);
  return (
    <>
      <div ref={strip} class="documents" role="tablist" aria-label="Documents">
        {all.map(({ path, type, active, unsavedChanges, conflictCount, missing, diskError }) => {
          const Icon = iconOfAsset(type);
          const { folder, stem } = pathParts(path);
          const hasNamesake = all.some(
            (it) => it.path !== path && it.type === type && pathParts(it.path).stem === stem,
          );
          return (
            <span key={path} class={active ? "active" : ""}>
              <button
                type="button"
                role="tab"
                aria-selected={active}
                aria-label={fileName(path)}
                title={fileName(path)}
                onClick={() => openDocument(path)}
              >
                <Icon size={13} class="kind" />
                <span class={missing ? "grow missing" : "grow"}>
                  {(hasNamesake ? folder : "") + stem || "Untitled"}
                </span>
                {diskError && path && (
                  <span class="broken" title="Its file can't be read">
                    <TriangleAlert size={13} />
                  </span>
                )}
                {conflictCount > 0 && (
                  <b class="count bad" title="Conflicts">
                    {conflictCount}
                  </b>
                )}
                {unsavedChanges && <i class="dot" title="Unsaved" />}
              </button>
              {all.length > 1 && (
                <button
                  type="button"
                  class="icon-button"
                  aria-label={`Close ${fileName(path)}`}
                  onClick={once(() => closeDocument(path))}
                >
                  <X size={12} />
                </button>
              )}
            </span>
          );
        })}
      </div>
      {overflows && (
        <Menu label="All open documents" class="button" sections={everyDocument}>
          {all.length} open <ChevronDown size={13} />
        </Menu>
      )}
    </>
  );
}
