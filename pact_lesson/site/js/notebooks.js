// What a saved notebook needs when it is opened again.
import { SITE, app, notify, words } from "./jupyter.js";

const WIDGET = "application/vnd.jupyter.widget-view+json";

/** Two saves at once make JupyterLab believe that somebody else has changed the file.
 * @param {any} tab */
export function saveInTurn({ context }) {
  if (Object.hasOwn(context, "save")) return; // another tab has the same file
  const save = context.save.bind(context);
  let last = Promise.resolve();
  context.save = () => (last = last.then(save, save));
}

/** A widget dies with its kernel. Leave its text, and offer to run the cells again.
 * @param {any} tab */
export function offerThePictures(tab) {
  const cells = [...tab.content.model.cells];
  const hasWidget = (/** @type {any} */ cell) =>
    cell.outputs?.toJSON().some((/** @type {any} */ output) => output.data?.[WIDGET]);
  const last = cells.findLastIndex(hasWidget);
  for (const { outputs } of cells.filter(hasWidget)) {
    const kept = outputs.toJSON();
    for (const output of kept) delete output.data?.[WIDGET];
    outputs.fromJSON(kept);
  }
  if (last < 0) return;
  // A cell that never ended has no number. It must not run again, and nor must one that failed.
  const hasFailed = (/** @type {any} */ output) => output.output_type === "error";
  const wentWell = cells.flatMap((cell, index) =>
    index <= last && cell.executionCount && !cell.outputs.toJSON().some(hasFailed) ? [index] : [],
  );
  notify(words.dead.replace("{name}", tab.context.path), words.revive, async () => {
    app.shell.activateById(tab.id);
    await tab.sessionContext.ready;
    for (const index of wentWell) {
      tab.content.activeCellIndex = index;
      await app.commands.execute("notebook:run-cell");
    }
  });
}

/** A saved copy hides the site's own, so say when that one has been corrected. @param {any} tab */
export async function offerTheNewer({ context }) {
  const reply = await fetch(new URL(`files/${encodeURI(context.path)}`, SITE), {
    cache: "no-cache",
  });
  if (!reply.ok) return; // a notebook of the attendee's own
  const content = await reply.json();
  const { edition } = content.metadata.pact_lesson;
  if (context.model.getMetadata("pact_lesson")?.edition === edition) return;
  notify(words.newer.replace("{name}", context.path), words.open_newer, async () => {
    const { contents } = app.serviceManager;
    const path = context.path.replace(/\.ipynb$/, `-${edition.slice(0, 4)}.ipynb`);
    const create = () => contents.save(path, { type: "notebook", format: "json", content });
    await contents.get(path, { content: false }).catch(create);
    app.commands.execute("docmanager:open", { path });
  });
}
