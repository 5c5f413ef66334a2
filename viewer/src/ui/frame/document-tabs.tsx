// A tab for each open scene and prefab.
import { X } from "lucide-preact";
import { documents, openDocument } from "../../live/documents";
import { closeDocument } from "../../live/saving";
import { fileName, pathParts } from "../../live/words";
import { once } from "../controls";
import { iconOfAsset } from "../kit/icons";

export function DocumentTabs() {
  const all = documents.value;
  return (
    <div class="documents" role="tablist" aria-label="Documents">
      {all.map(({ path, type, active, unsavedChanges, conflictCount, missing }) => {
        const Icon = iconOfAsset(type);
        const { folder, stem } = pathParts(path);
        const hasNamesake = all.some(
          (it) => it.path !== path && it.type === type && pathParts(it.path).stem === stem,
        );
        return (
          <span
            key={path}
            class={active ? "active" : ""}
            ref={(tab) => void (active && tab?.scrollIntoView({ block: "nearest" }))}
          >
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
  );
}
