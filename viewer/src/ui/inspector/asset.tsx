// An asset in the inspector.
import { ArrowLeft, Pencil, Trash2 } from "lucide-preact";
import type { ListedAsset } from "../../live/contract";
import { deleteAsset, renameAsset } from "../../live/edits/assets";
import { describe, inspectAsset, selection } from "../../live/selection";
import { fileName } from "../../live/words";
import { Thumbnail } from "../assets/thumbnail";
import { IconButton } from "../controls";
import { assetFields } from "../fields/asset-field";
import { FieldInput, Row } from "../fields/rows";

export function AssetInspector({ asset }: { asset: ListedAsset }) {
  const behind = selection.value;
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
          {assetFields(asset).map((field) => (
            <Row key={field.label} label={field.label}>
              <FieldInput field={field} />
            </Row>
          ))}
        </section>
      </div>
      <footer class="identity">{fileName(asset.path)}</footer>
    </>
  );
}
