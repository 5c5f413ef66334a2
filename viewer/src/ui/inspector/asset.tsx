// An asset in the inspector.
import { ArrowLeft, Pencil, Trash2 } from "lucide-preact";
import { useMemo } from "preact/hooks";
import type { ListedAsset } from "../../live/contract";
import { deleteAsset, renameAsset } from "../../live/edits/assets";
import { describe, inspectAsset, selection } from "../../live/selection";
import { fileName } from "../../live/words";
import { Thumbnail } from "../assets/thumbnail";
import { UsedBy } from "../assets/used-by";
import { assetFields } from "../fields/asset-field";
import { type Field, same } from "../fields/field";
import { FieldInput, Row } from "../fields/rows";
import { IconButton } from "../kit/buttons";
import { ClipTracks } from "./clip-tracks";
import { TimelineTracks } from "./timeline-tracks";

/** A new file lacks these, but people look for them. */
const SOUGHT = ["Texture", "Shape radius", "Shape angle"];

function isUnusual({ label, schema, values }: Field): boolean {
  return !!schema.rare && !SOUGHT.includes(label) && same(values[0], schema.default);
}

function rowsOf(fields: Field[]) {
  return fields.map((field) => (
    <Row key={field.label} label={field.label}>
      <FieldInput field={field} />
    </Row>
  ));
}

export function AssetInspector({ asset }: { asset: ListedAsset }) {
  const behind = selection.value;
  const all = assetFields(asset);
  // Settled once, so that a row doesn't move while it is being edited.
  const folded = useMemo(() => new Set(all.filter(isUnusual).map((it) => it.label)), [all.length]);
  return (
    <>
      <header class="title">
        {behind.length > 0 && (
          <IconButton
            icon={ArrowLeft}
            label={`Back to ${describe(behind)}`}
            onClick={() => inspectAsset(null)}
          />
        )}
        <h2 class="grow">{asset.name}</h2>
        <IconButton icon={Pencil} label="Rename asset" onClick={() => renameAsset(asset)} />
        <IconButton icon={Trash2} label="Delete asset" onClick={() => deleteAsset(asset)} />
      </header>
      <div class="scroll">
        <div class="preview">
          <Thumbnail asset={asset} />
        </div>
        <section class="trait" aria-label="Asset">
          {rowsOf(all.filter((field) => !folded.has(field.label)))}
        </section>
        {asset.type === "timeline" && <TimelineTracks asset={asset} />}
        {asset.type === "animation" && <ClipTracks asset={asset} />}
        {folded.size > 0 && (
          <details class="trait">
            <summary>More</summary>
            {rowsOf(all.filter((field) => folded.has(field.label)))}
          </details>
        )}
        <UsedBy path={asset.path} />
      </div>
      <footer class="identity">{fileName(asset.path)}</footer>
    </>
  );
}
