// Answers for Python, which can reach neither the browser's storage nor, on plain http, the files.
import { SITE, app, notify, words } from "./jupyter.js";

const NOTES = `pact-lesson ${SITE} notes-1/`;
const PATIENCE = 25_000; // milliseconds

let starts = 0;
/** @type {Promise<string> | null} */
let complaint = null;

const notes = () =>
  Object.fromEntries(
    Object.entries(localStorage)
      .filter(([name]) => name.startsWith(NOTES))
      .map(([name, text]) => [name.slice(NOTES.length), text]),
  );

/** What through_the_page.py may ask for. @type {Record<string, (...given: string[]) => unknown>} */
const SERVICES = {
  write: (name, text) => localStorage.setItem(NOTES + name, text),
  remove: (name) => localStorage.removeItem(NOTES + name),
  read: notes,
  async file(path) {
    const tab = [...app.shell.widgets("main")].find((each) => each.context?.path === path);
    if (tab) return tab.context.model.toString(); // also what isn't saved yet
    const file = await app.serviceManager.contents.get(path, { content: true, format: "text" });
    return file.content;
  },
  async started() {
    starts++;
    const [id] = [complaint, (complaint = null)];
    if (id) app.commands.execute("apputils:dismiss-notification", { id: await id });
  },
};

const isRunningACell = () =>
  [...app.shell.widgets("main")].some(
    (tab) => tab.sessionContext?.session?.kernel?.status === "busy",
  );

export function answerPython() {
  const channel = new BroadcastChannel("pact-lesson");
  channel.onmessage = async ({ data }) => {
    const { id, from, service, given } = JSON.parse(data);
    if (!from?.startsWith(SITE)) return; // an answer, or a question of another site on this host
    // Every tab of the browser hears the question, and each may have its own text of a file.
    if (service === "file" && !isRunningACell()) return;
    if (service === "file" && !document.hasFocus()) await new Promise((go) => setTimeout(go, 500));
    const answer = await Promise.resolve()
      .then(() => SERVICES[service](...given))
      .catch(() => null);
    channel.postMessage(JSON.stringify({ id, answer, site: SITE, notes: notes() }));
  };
}

/** After a failed download a kernel never starts, or starts without a library. @param {any} tab */
export function watchTheStart({ sessionContext }) {
  function complainUnlessStarted() {
    if (!starts && sessionContext.session)
      complaint ??= notify(words.not_started, words.reload, () => location.reload());
  }
  setTimeout(complainUnlessStarted, PATIENCE);
  sessionContext.statusChanged.connect((/** @type {unknown} */ _, /** @type {string} */ status) => {
    if (status === "idle") setTimeout(complainUnlessStarted, 2000);
  });
}
