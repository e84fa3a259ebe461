// The browser's side of hanbeon. It has no dependencies: copy it into your site.
// It runs as it is on Safari for iOS 12.2 and Chrome 73, so it keeps to ES2019.

/** A refusal by hanbeon or, if `pending`, an outcome that is still unknown. */
export class HanbeonError extends Error {
  constructor({ status = 0, code, detail, gatewayCode, gatewayMessage }, pending = false) {
    super(detail || code);
    Object.assign(this, { name: "HanbeonError", status, code, gatewayCode, gatewayMessage, pending });
  }
}

// API Gateway gives up after 30 seconds, so a longer silence is a dead connection.
const REQUEST_TIMEOUT_MS = 35000;
const LONGEST_PAUSE_MS = 4000;

/** Returns a function that sends a request under the retry rule, with a JSON body if it has one. */
export function sender({ url, token, patienceMs = 200000, onRetry }) {
  async function sendOnce(path, init) {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), REQUEST_TIMEOUT_MS);
    try {
      const response = await fetch(url.replace(/\/+$/, "") + path, { ...init, signal: abort.signal });
      // A success that cannot be read is no answer; a refusal stands without its body.
      const body = response.ok ? await response.json() : await response.json().catch(() => ({}));
      return { status: response.status, body, pauseMs: 1000 * Number(response.headers.get("Retry-After")) || 0 };
    } catch (error) {
      return { status: 0, body: { detail: `${url} did not answer: ${(error.cause && error.cause.code) || error.message}` }, pauseMs: 0 };
    } finally {
      clearTimeout(timer);
    }
  }

  // The one rule: after no answer, 409, 429 or 5xx, send the same request again.
  return async function send(method, path, json, headers) {
    const init = { method, headers: { Authorization: `Bearer ${token}`, ...headers } };
    if (json !== undefined) {
      init.body = JSON.stringify(json);
      init.headers["Content-Type"] = "application/json";
    }
    const giveUpAt = Date.now() + patienceMs;
    for (let tries = 1; ; tries++) {
      const { status, body, pauseMs } = await sendOnce(path, init);
      if (status >= 200 && status < 300) return body;
      if (status !== 0 && status !== 409 && status !== 429 && status < 500) {
        throw new HanbeonError({ code: `http_${status}`, detail: `HTTP ${status} from ${url}, which may not be a hanbeon stack`, ...body, status });
      }
      if (Date.now() >= giveUpAt) {
        const last = (body && body.detail) || `HTTP ${status}`;
        throw new HanbeonError({ status, code: "outcome_unknown", detail: `no final answer yet; do not pay again (${last})` }, true);
      }
      if (onRetry) onRetry({ tries, status, code: body && body.code });
      const backOffMs = Math.min(250 * 1.5 ** tries, LONGEST_PAUSE_MS) * (0.75 + Math.random() / 2);
      const waitMs = Math.min(Math.max(pauseMs, backOffMs), giveUpAt - Date.now());
      await new Promise((resume) => setTimeout(resume, waitMs));
    }
  };
}

/** Returns the calls that the checkout token of one order, or of one card, allows. */
export function checkout(options) {
  const send = sender(options);
  const asObject = (fields) => (Symbol.iterator in fields ? Object.fromEntries(fields) : fields);
  const notice = (path, { authenticated = false, code = "" } = {}) =>
    send("GET", `${path}/notice?authenticated=${authenticated}&code=${encodeURIComponent(code)}`);

  return {
    // One key for all its retries, so that they open one attempt.
    prepare: (request) => send("POST", "/payments/prepare", request, { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") }),
    confirm: (fields) => send("POST", "/payments/confirm", asObject(fields)),
    status: (pgOrderId) => send("GET", `/payments/${encodeURIComponent(pgOrderId)}`),
    notice: (pgOrderId, arrival) => notice(`/payments/${encodeURIComponent(pgOrderId)}`, arrival),
    requestCashReceipt: (request) => send("POST", "/payments/cash-receipt", request),
    confirmCard: (cardId, fields) => send("POST", `/cards/${encodeURIComponent(cardId)}/confirm`, asObject(fields)),
    cardNotice: (cardId, arrival) => notice(`/cards/${encodeURIComponent(cardId)}`, arrival),
  };
}
