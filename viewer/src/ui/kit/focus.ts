// Where the keyboard's focus goes.

export function focusOn(id: string): void {
  const element = document.getElementById(id);
  element?.focus();
  if (element instanceof HTMLInputElement) element.select();
}

/** The hierarchy is the keyboard's home. */
export function focusHome(): void {
  document.getElementById("entities")?.focus({ preventScroll: true });
}

/** Sends the focus home whenever what had it is removed or disabled, or a click lands on nothing. */
export function keepFocus(): void {
  const check = () => {
    const focused = document.activeElement;
    if (!focused || focused === document.body || focused.matches(":disabled")) focusHome();
  };
  const changes = { subtree: true, childList: true, attributeFilter: ["disabled"] };
  new MutationObserver(check).observe(document.body, changes);
  addEventListener("click", () => getSelection()?.isCollapsed && check());
  check();
}
