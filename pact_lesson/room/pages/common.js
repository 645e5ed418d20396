// What the room's pages share.

// A page's secret comes after the # of its link. It must not stay there, for a projector to show.
export const cameByLink = Boolean(location.hash);
if (cameByLink) sessionStorage.setItem(location.pathname, location.hash.slice(1));
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());
export const ownSecret = sessionStorage.getItem(location.pathname);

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
  if (!reply.ok) {
    // A proxy's own error is not JSON.
    const { error } = await reply.json().catch(() => ({ error: words.offline }));
    throw new Error(error, { cause: reply.status });
  }
  return reply;
}
