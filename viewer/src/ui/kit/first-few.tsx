// The start of a long list, and a link that opens the rest.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  rows: ComponentChildren[];
  most: number;
  onOpen?: () => void;
}

export function FirstFew({ rows, most, onOpen }: Props) {
  const [isOpen, setOpen] = useState(false);
  if (isOpen || rows.length <= most + 1) return <>{rows}</>;
  const open = () => {
    setOpen(true);
    onOpen?.();
  };
  return (
    <>
      {rows.slice(0, most)}
      <button type="button" class="link" onClick={open}>
        and {(rows.length - most).toLocaleString()} more
      </button>
    </>
  );
}
