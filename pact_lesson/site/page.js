// What the site adds to JupyterLite's page: saving before each run, a stop button, a notice, and
// answers for Python, which can reach neither the browser's storage nor, on plain http, the files.

const SITE = new URL("..", import.meta.url).href;
const NOTES = `pact-lesson ${SITE} notes-1/`;
const NOTICE =
  "Your work is saved only in this browser. To keep a copy of a notebook, choose File > Download.";
const STOP =
  "In a browser, only a restart can stop a running cell. Your code is saved, but Python will " +
  "forget your variables. Afterwards, choose Run > Run All Above Selected Cell.";

/** @returns {Promise<any>} JupyterLab's application, once its tabs are back */
async function application() {
  const page = /** @type {any} */ (window);
  while (!page.jupyterapp) await new Promise((resolve) => setTimeout(resolve, 50));
  await page.jupyterapp.restored;
  return page.jupyterapp;
}

function showNotice() {
  const notice = document.createElement("div");
  notice.textContent = NOTICE;
  notice.style.cssText = `position: fixed; inset: 0 0 auto; height: 24px; overflow: hidden;
    text-align: center; font: 13px/24px var(--jp-ui-font-family);
    color: var(--jp-ui-font-color1); background: var(--jp-layout-color2)`;
  document.body.append(notice);
  app.shell.node.style.top = "24px";
  app.shell.update();
}

/** @param {unknown} _ @param {{id: string}} command */
function onCommand(_, { id }) {
  const notebook = app.shell.currentWidget;
  if (!notebook?.context) return;
  const stop = /^(notebook|kernelmenu):interrupt/.test(id);
  // Python has a thread of its own, so the save ends even if the cell never does.
  if (stop || /^(notebook|runmenu):(run|restart)/.test(id)) {
    if (notebook.context.model.dirty) notebook.context.save();
  }
  // JupyterLite's stop button only cancels the cells that have not started.
  if (stop && notebook.sessionContext?.session?.kernel?.status === "busy") {
    app.commands.execute("apputils:notify", { message: STOP, options: { autoClose: 20000 } });
    app.commands.execute("notebook:restart-kernel");
  }
}

/** What through_the_page.py may ask for. @type {Record<string, (...given: string[]) => unknown>} */
const SERVICES = {
  write: (name, text) => localStorage.setItem(NOTES + name, text),
  read: () =>
    Object.fromEntries(
      Object.entries(localStorage)
        .filter(([name]) => name.startsWith(NOTES))
        .map(([name, text]) => [name.slice(NOTES.length), text]),
    ),
  async file(path) {
    const tab = [...app.shell.widgets("main")].find((each) => each.context?.path === path);
    if (tab) return tab.context.model.toString(); // also what isn't saved yet
    const file = await app.serviceManager.contents.get(path, { content: true, format: "text" });
    return file.content;
  },
};

function answerPython() {
  const channel = new BroadcastChannel("pact-lesson");
  channel.onmessage = async ({ data }) => {
    const { id, from, service, given } = JSON.parse(data);
    if (!from?.startsWith(SITE)) return; // an answer, or a question of another site on this host
    const answer = await Promise.resolve()
      .then(() => SERVICES[service](...given))
      .catch(() => null);
    channel.postMessage(JSON.stringify({ id, answer }));
  };
}

const asked = new URLSearchParams(location.search).has("path");
const app = await application();
showNotice();
answerPython();
app.commands.commandExecuted.connect(onCommand);
if (!asked && ![...app.shell.widgets("main")].some((tab) => tab.context)) {
  const path = document.querySelector("script[data-first]")?.getAttribute("data-first");
  app.commands.execute("docmanager:open", { path });
}
