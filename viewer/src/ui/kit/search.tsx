// A panel's search box.
import type { Signal } from "@preact/signals";
import { Search } from "lucide-preact";

interface Props {
  id: string;
  label: string;
  words: Signal<string>;
  /** Enter or the down arrow: go on to the results. */
  onLeave: (event: KeyboardEvent) => void;
}

export function SearchBox({ id, label, words, onLeave }: Props) {
  return (
    <label class="search">
      <Search size={13} />
      <input
        id={id}
        type="search"
        placeholder="Search"
        aria-label={label}
        autocomplete="off"
        data-draft={words.value !== ""}
        value={words.value}
        onInput={(event) => {
          words.value = event.currentTarget.value;
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" && event.key !== "ArrowDown") return;
          event.preventDefault();
          onLeave(event);
        }}
      />
    </label>
  );
}
