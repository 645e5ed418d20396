// What a widget needs in a plain page, where there is no kernel. See views/page.py.

/** JSON has no bytes. @param {string} _ @param {any} part */
export function withBytes(_, part) {
  if (typeof part?.base64 !== "string") return part;
  const text = atob(part.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new DataView(bytes.buffer);
}

/** The part of a widget's model that our widgets use. @param {Record<string, any>} values
 * @returns {any} */
export function plainModel(values) {
  const changes = new EventTarget();
  return {
    get: (/** @type {string} */ name) => values[name],
    set(/** @type {string} */ name, /** @type {unknown} */ value) {
      values[name] = value;
      changes.dispatchEvent(new Event(`change:${name}`));
    },
    on: changes.addEventListener.bind(changes),
    save_changes() {},
  };
}

/** Start every widget of this kind in the page, and return their models.
 * @param {string} kind @param {(widget: any) => unknown} render */
export function startAll(kind, render) {
  return [...document.querySelectorAll(`[data-pact="${kind}"]`)].map((el) => {
    const model = plainModel(JSON.parse(el.firstElementChild?.textContent ?? "", withBytes));
    el.replaceChildren();
    render({ model, el });
    return model;
  });
}
