// What the site adds to JupyterLite's page, so that nobody loses work or is left without a way on.
import { app, forEachDocument, notify, words } from "./jupyter.js";
import { offerTheNewer, offerThePictures, saveInTurn } from "./notebooks.js";
import { answerPython, watchTheStart } from "./python.js";

const PHONE = "(max-width: 760px)";
const STYLE = `
  #pact-notice { position: fixed; inset: 0 0 auto; height: 24px; overflow: hidden;
    text-align: center; font: min(13px, 2.8vw)/24px var(--jp-ui-font-family);
    color: var(--jp-ui-font-color1); background: var(--jp-layout-color2) }
  @media ${PHONE} {
    .jp-cell-toolbar, .jp-Collapser { display: none !important }
    body { --jp-notebook-padding: 2px }
    .jp-RenderedMarkdown table { display: block; overflow-x: auto; table-layout: auto }
    .jp-RenderedMarkdown :is(td, th) { overflow-wrap: normal; word-break: normal }
    .lm-Menu { max-width: 100vw }
    .lm-Menu-itemLabel { white-space: normal }
    .lm-Menu-itemShortcut { display: none }
  }`;

function showNotice() {
  const [notice, style] = ["aside", "style"].map((tag) => document.createElement(tag));
  Object.assign(notice, { id: "pact-notice", textContent: words.notice });
  style.textContent = STYLE;
  document.body.append(notice, style);
  app.shell.node.style.top = "24px";
  app.shell.update();
}

/** @param {unknown} _ @param {{id: string}} command */
function onCommand(_, { id }) {
  if (id === "filebrowser:activate") makeRoomOnAPhone(); // opening a link shows the list of files
  const notebook = app.shell.currentWidget;
  if (!notebook?.context) return;
  const stop = /^(notebook|kernelmenu):interrupt/.test(id);
  // Python has a thread of its own, so the save ends even if the cell never does.
  if (stop || /^(notebook|runmenu):(run|restart)/.test(id)) {
    if (notebook.context.model.dirty) notebook.context.save();
  }
  // JupyterLite's stop button only cancels the cells that have not started.
  if (stop && notebook.sessionContext?.session?.kernel?.status === "busy") {
    notify(words.stop);
    app.commands.execute("notebook:restart-kernel");
  }
}

/** For each notebook that has been opened since the page was loaded, the id of its kernel. */
const kernels = new Map();

function makeRoomOnAPhone() {
  if (!matchMedia(PHONE).matches) return;
  app.shell.collapseLeft();
  if (app.shell.isSideTabBarVisible("right")) app.shell.toggleSideTabBarVisibility("right");
}

/** @param {any} tab */
function onDocument(tab) {
  saveInTurn(tab);
  makeRoomOnAPhone();
  const { sessionContext, context } = tab;
  if (!sessionContext) return;
  const running = [...app.serviceManager.sessions.running()].map((each) => each.kernel?.id);
  const isAlive = kernels.has(context.path) && running.includes(kernels.get(context.path));
  const noteTheKernel = () => {
    if (sessionContext.session?.kernel) kernels.set(context.path, sessionContext.session.kernel.id);
  };
  sessionContext.kernelChanged.connect(noteTheKernel);
  noteTheKernel();
  if (isAlive) return;
  watchTheStart(tab);
  offerThePictures(tab);
  offerTheNewer(tab);
}

const asked = new URLSearchParams(location.search).has("path");
answerPython();
await app.restored;
showNotice();
forEachDocument(onDocument);
app.commands.commandExecuted.connect(onCommand);
if (!asked && ![...app.shell.widgets("main")].some((tab) => tab.context)) {
  const path = document.querySelector("script[data-first]")?.getAttribute("data-first");
  app.commands.execute("docmanager:open", { path });
}
