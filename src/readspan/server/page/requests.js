// Ask the server. Every failure becomes an Error whose message names the cause.

import { byId } from "./elements.js";

const SECONDS = 75;

function tokenHeader() {
  const token = byId("token")?.value.trim() ?? "";
  if (/[^!-~]/.test(token)) throw new Error("A token has only ASCII characters, and no spaces.");
  return token ? { Authorization: `Bearer ${token}` } : {};
}

// Give the response, and its body if that is JSON.
async function send(route, options, seconds, waiting) {
  const timer = setTimeout(() => waiting.abort(), 1000 * seconds);
  let response;
  try {
    response = await fetch(route, { ...options, signal: waiting.signal });
    return [response, await response.json()];
  } catch (error) {
    if (error.name === "SyntaxError") return [response, null];
    throw new Error(
      waiting.signal.aborted
        ? `The server did not answer in ${seconds} seconds. Try again.`
        : "The server cannot be reached.",
    );
  } finally {
    clearTimeout(timer);
  }
}

// Aborting `waiting` makes the server drop the work.
export async function post(route, body, seconds = SECONDS, waiting = new AbortController()) {
  const token = tokenHeader();
  const headers = { "Content-Type": "application/json", ...token };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  const [response, reply] = await send(route, options, seconds, waiting);
  if (response.ok && reply) return reply;
  if (response.status === 401 && reply) {
    byId("token-field").hidden = false;
    byId("token").focus();
    throw new Error(
      token.Authorization
        ? "That token is wrong. Check it, and ask again."
        : "Enter this server's token, and ask again.",
    );
  }
  const status = `${response.status} ${response.statusText}`.trim();
  const cause = response.status === 413 ? "It takes less text at once." : "Is readspan running?";
  const message = reply?.error ?? `A proxy before the server replied ${status}. ${cause}`;
  throw Object.assign(new Error(message), { status: response.status });
}
