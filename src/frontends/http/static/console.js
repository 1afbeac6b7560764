// Live updates, and signing in the browser. Every page but the signing form works without it.

/**
 * Keeps a region up to date from its stream, and loads the page again when the run has moved on.
 * A hidden tab lets go, since a browser has only six connections to a server.
 * @param {HTMLElement} region
 */
function follow(region) {
  /** @type {EventSource | undefined} */
  let stream;
  const connect = () => {
    stream?.close();
    if (document.hidden) return;
    stream = new EventSource(region.dataset.events ?? "");
    // The server has rendered it, with the same escaping as the page.
    stream.addEventListener("view", (event) => (region.innerHTML = JSON.parse(event.data)));
    stream.addEventListener("moved", () => {
      stream?.close();
      location.reload();
    });
    // The browser retries a stream that broke, but not one that was refused.
    stream.addEventListener("error", () => {
      if (stream?.readyState === EventSource.CLOSED) setTimeout(connect, 10_000);
    });
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

/**
 * @param {string} pem
 * @returns {Promise<CryptoKey>}
 */
async function importKey(pem) {
  try {
    const body = /-----BEGIN PRIVATE KEY-----([^-]+)-----END/.exec(pem)?.[1] ?? "";
    const bytes = Uint8Array.from(atob(body), (character) => character.charCodeAt(0));
    return await crypto.subtle.importKey("pkcs8", bytes, "Ed25519", false, ["sign"]);
  } catch {
    throw new Error("That file is not an unencrypted Ed25519 private key in PEM.");
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 * @returns {HTMLInputElement}
 */
function field(form, name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/**
 * Fills in the statement and its signature. The key's field has no name, so the form never sends it.
 * @param {HTMLFormElement} form
 * @returns {Promise<void>}
 */
async function sign(form) {
  const key = await importKey((await field(form, "signing-key").files?.[0]?.text()) ?? "");
  const reply = await fetch(form.dataset.statement ?? "", {
    method: "POST",
    headers: { "Landfall-CSRF": field(form, "csrf").value, Prefer: "wait=60" },
  });
  const answer = await reply.json();
  if (reply.status !== 200) throw new Error(answer.error ? `${answer.error.message}. ${answer.error.hint}` : "Try again.");
  if (!answer.statement.includes(field(form, "seen").value))
    throw new Error("The evidence has changed since this page was shown. Load it again, and decide again.");
  const signature = await crypto.subtle.sign("Ed25519", key, new TextEncoder().encode(answer.statement));
  field(form, "statement").value = answer.statement;
  field(form, "signature").value = btoa(String.fromCharCode(...new Uint8Array(signature)));
}

/**
 * @param {HTMLFormElement} form
 * @param {SubmitEvent} event
 * @returns {Promise<void>}
 */
async function submit(form, event) {
  if (form.ariaBusy === "true") return event.preventDefault();
  form.ariaBusy = "true";
  if (!form.dataset.statement) return;
  event.preventDefault();
  try {
    await sign(form);
    form.submit();
  } catch (error) {
    form.ariaBusy = null;
    const alert = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));
    alert.textContent = error instanceof Error ? error.message : String(error);
  }
}

for (const region of document.querySelectorAll("[data-events]")) follow(/** @type {HTMLElement} */ (region));
for (const form of document.forms) {
  if (form.method === "post") form.addEventListener("submit", (event) => void submit(form, event));
}
// The Back button shows a page as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});
