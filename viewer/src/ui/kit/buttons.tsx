// Buttons.
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { type MenuSection, openMenu } from "./menu";

/** The second click of a double click may land on the next row's button, so it does nothing. */
export function once(run: () => unknown) {
  return (event: MouseEvent) => void (event.detail <= 1 && run());
}

interface ButtonProps {
  tone?: "primary" | "danger";
  title?: string;
  disabled?: boolean;
  onClick: () => unknown;
  children: ComponentChildren;
}

export function Button({ tone, onClick, ...rest }: ButtonProps) {
  return <button type="button" class={`button ${tone ?? ""}`} onClick={once(onClick)} {...rest} />;
}

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  /** Added to the tooltip: a key, or what the button would act on. */
  hint?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: (event: MouseEvent) => void;
}

export function IconButton({ icon: Icon, label, hint, pressed, ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      aria-pressed={pressed}
      title={hint ? `${label} (${hint})` : label}
      {...rest}
    >
      <Icon size={15} />
    </button>
  );
}

interface MenuProps {
  label: string;
  id?: string;
  class: string;
  /** Asked while the menu is open. */
  sections: () => MenuSection[];
  children: ComponentChildren;
}

export function Menu({ label, sections, ...button }: MenuProps) {
  return (
    <button
      type="button"
      aria-label={label}
      aria-haspopup="menu"
      title={label}
      onClick={({ currentTarget }) => openMenu(label, sections, currentTarget)}
      {...button}
    />
  );
}

interface SegmentedProps<T> {
  label: string;
  value: T | undefined;
  options: { value: T; label: string; title?: string }[];
  onChange: (value: T) => void;
}

export function Segmented<T>({ label, value, options, onChange }: SegmentedProps<T>) {
  return (
    <fieldset class="segmented" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.label}
          type="button"
          title={option.title}
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
