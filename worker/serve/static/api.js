// Requests to the server that sent this page.

const SLOW_MILLISECONDS = 3000;
const MOST_MILLISECONDS = 60_000;

// `onSlow` is told whether any request is overdue, and `onRefused` whether a token was sent.
export const session = { index: "", onRefused() {}, onSlow() {} };

const overdue = new Set();

// A failure in words for the reader. If it `isTransient`, the same request may succeed later.
export class Failure extends Error {
  constructor(message, isTransient) {
    super(message);
    this.isTransient = isTransient;
  }
}

export function headers(token) {
  // A header holds bytes, and none that is a control character.
  const bytes = new TextEncoder().encode(token?.trim().replace(/\p{Cc}/gu, "?") ?? "");
  const authorization = `Bearer ${Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")}`;
  return { "content-type": "application/json", ...(bytes.length && { authorization }) };
}

// A list repeats its parameter, and an empty value is left out.
export function queryString(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return String(new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")));
}

// The server's answer. Throws a `Failure`.
export async function ask({ path, parameters = {}, method = "GET" }, cancelled) {
  const given = { ...(session.index && { index: session.index }), ...parameters };
  const token = sessionStorage.getItem("token");
  const timer = setTimeout(() => session.onSlow(overdue.add(timer).size > 0), SLOW_MILLISECONDS);
  let answer, body;
  try {
    answer = await fetch(method === "GET" ? `api/${path}?${queryString(given)}` : `api/${path}`, {
      method,
      headers: headers(token),
      body: method === "GET" ? undefined : JSON.stringify(given),
      signal: AbortSignal.any([AbortSignal.timeout(MOST_MILLISECONDS), cancelled ?? []].flat()),
    });
    body = await answer.json();
  } catch (error) {
    // What is not JSON comes from something in between, such as a proxy.
    if (!(error instanceof SyntaxError)) throw new Failure("The server does not answer.", true);
  } finally {
    clearTimeout(timer);
    if (overdue.delete(timer)) session.onSlow(overdue.size > 0);
  }
  if (answer.status === 401) session.onRefused(Boolean(token));
  if (answer.ok && body !== undefined) return body;
  if (typeof body?.error === "string") throw new Failure(body.error, answer.status >= 500 || answer.status === 401);
  throw new Failure(`The server cannot be reached: a proxy answered with HTTP ${answer.status}.`, true);
}
