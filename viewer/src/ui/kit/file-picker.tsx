// The browser's dialog for choosing files.

interface Props {
  id: string;
  /** `folder` gives all the files in and below one. */
  takes: "file" | "files" | "folder";
  accept?: string;
  onPick: (files: File[]) => unknown;
}

export function FilePicker({ takes, onPick, ...input }: Props) {
  return (
    <input
      {...input}
      type="file"
      hidden
      multiple={takes === "files"}
      ref={(element) => void element?.toggleAttribute("webkitdirectory", takes === "folder")}
      onChange={({ currentTarget }) => {
        onPick([...(currentTarget.files ?? [])]);
        // Or choosing the same file again would be no change.
        currentTarget.value = "";
      }}
    />
  );
}

export function openFilePicker(id: string): void {
  document.getElementById(id)?.click();
}
