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

/** The notebooks that have had a kernel since the page was loaded. */
const opened = new Set();

function makeRoomOnAPhone() {
  if (!matchMedia(PHONE).matches) return;
  app.shell.collapseLeft();
  if (app.shell.isSideTabBarVisible("right")) app.shell.toggleSideTabBarVisibility("right");
}

/** @param {any} tab */
function onDocument(tab) {
  saveInTurn(tab);
  makeRoomOnAPhone();
  if (!tab.sessionContext || opened.has(tab.context.path)) return;
  opened.add(tab.context.path);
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
