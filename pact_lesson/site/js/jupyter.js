// JupyterLab's application, and our words in its notifications.

const PATIENCE = 10_000; // milliseconds
export const SITE = new URL("../..", import.meta.url).href;

/** @type {Record<string, string>} */
export const words = await (await fetch(new URL("words.json", import.meta.url))).json();

const page = /** @type {any} */ (window);
while (!page.jupyterapp) await new Promise((resolve) => setTimeout(resolve, 50));
export const app = page.jupyterapp;

/** It stays until it is closed. @param {string} message
 * @param {string} [label] of its button @param {() => unknown} [callback] @returns {Promise<string>} */
export function notify(message, label, callback) {
  const commandId = `pact-lesson:${Math.random()}`; // a notification's button can only run a command
  if (callback) app.commands.addCommand(commandId, { execute: callback });
  const actions = label ? [{ label, commandId, displayType: "accent" }] : [];
  return app.commands.execute("apputils:notify", {
    message,
    options: { autoClose: false, actions },
  });
}

/** Call `action` for each tab that has a file, once that is loaded. @param {(tab: any) => void} action */
export function forEachDocument(action) {
  const seen = new WeakSet();
  function look() {
    for (const tab of app.shell.widgets("main")) {
      if (!tab.context || seen.has(tab)) continue;
      seen.add(tab);
      // If its download fails, JupyterLab shows a spinner for ever.
      const text = words.not_loaded.replace("{name}", tab.context.path);
      const complain = () => tab.isDisposed || notify(text, words.reload, () => location.reload());
      const timer = setTimeout(complain, PATIENCE);
      tab.context.ready.then(() => (clearTimeout(timer), action(tab)));
    }
  }
  app.shell.layoutModified.connect(look);
  app.shell.currentChanged.connect(look);
  look();
}
