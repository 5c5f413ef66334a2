// A length that is typed while drawing or dragging, with or without a unit.
import { parseLength } from "../scene/lengths";
import { rounded } from "../scene/values";

export class TypedLength {
  text = "";

  get metres(): number | undefined {
    return parseLength(this.text);
  }

  /** Returns whether it took the key. A letter counts only after a digit. */
  take({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (ctrlKey || metaKey) return false;
    if (key === "Backspace" && this.text) this.text = this.text.slice(0, -1);
    else if ((this.text ? /^[\d.,a-z'" ]$/i : /^[\d.,]$/).test(key)) this.text += key;
    else return false;
    return true;
  }

  /** `outcome` says what Enter does. */
  hint(outcome: string): string {
    const { metres, text } = this;
    if (!metres) return `${text} is no length yet. The units are m, cm, mm, ft and in.`;
    const reading = `${rounded(metres, 4)} m`;
    return `${/[^\d.,]/.test(text) ? `${text} = ${reading}` : reading}. Enter ${outcome}.`;
  }
}
