/**
 * An element. Strings among the children become text, never HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} text @param {string} title @param {() => void} action */
export function button(text, title, action) {
  const made = element("button", { type: "button", title }, text);
  if (text.length === 1) made.setAttribute("aria-label", title); // a symbol is no name
  made.addEventListener("click", action);
  return made;
}

/** Changing text costs a layout, so equal text is left alone.
 * @param {Node} node @param {string} text */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** ipywidgets doesn't tell a screen reader which label is a slider's. @param {Element | null} box */
export function nameSliders(box) {
  for (const slider of box?.querySelectorAll(".widget-slider") ?? []) {
    const [label, handle] = ["label", "[role=slider]"].map((part) => slider.querySelector(part));
    if (!label || !handle) continue;
    label.id ||= `pact-${Math.random()}`;
    handle.setAttribute("aria-labelledby", label.id);
  }
}

/** Keep JupyterLab's shortcuts off a widget's keys, but let it run and save as usual.
 * @param {HTMLElement} root */
export function ownThePlainKeys(root) {
  const decide = (/** @type {KeyboardEvent} */ { key, shiftKey, ctrlKey, metaKey, altKey }) => {
    const isJupyters = ctrlKey || metaKey || altKey || (shiftKey && key === "Enter");
    root.toggleAttribute("data-lm-suppress-shortcuts", !isJupyters);
  };
  root.addEventListener("keydown", decide, { capture: true });
}
