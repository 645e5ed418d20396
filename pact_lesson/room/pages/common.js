// What the room's two pages share.

// A page's secret comes after the # of its link. It must not stay there, for a projector to show.
if (location.hash) sessionStorage.setItem(location.pathname, location.hash.slice(1));
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());
const ownSecret = sessionStorage.getItem(location.pathname);

/** @type {Record<string, string>} */
export const words = await (await fetch("words")).json();
document.documentElement.lang = words.language;
for (const node of document.querySelectorAll("[data-words]"))
  node.textContent = words[node.getAttribute("data-words") ?? ""];

/** @param {string} id @returns {any} */
export const byId = (id) => document.getElementById(id);

/** Throws an error whose message can be shown.
 * @param {string} path @param {unknown} [body] @param {string | null} secret */
export async function ask(path, body, secret = ownSecret) {
  const reply = await fetch(path, {
    headers: { Authorization: `Bearer ${secret}` },
    signal: AbortSignal.timeout(10000),
    ...(body === undefined ? {} : { method: "POST", body: JSON.stringify(body) }),
  }).catch(() => Promise.reject(new Error(words.offline)));
  if (!reply.ok) throw new Error((await reply.json()).error);
  return reply;
}
