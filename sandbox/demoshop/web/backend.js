// Calls to the shop's backend, and to the sandbox's controls.

const PATIENCE_MS = 60_000;
const LONGEST_PAUSE_MS = 3000;

/** An answer that is not a success. The status is 0 if nothing answered. words.js puts it into a sentence. */
export class Refusal extends Error {
  /** @param {number} status @param {{ detail?: string, code?: string, gatewayMessage?: string }} [problem] */
  constructor(status, { detail, code, gatewayMessage } = {}) {
    super(detail);
    this.status = status;
    this.code = code;
    this.gatewayMessage = gatewayMessage;
  }

  /** The request may or may not have taken effect. */
  get pending() {
    return this.status === 0 || this.status === 409 || this.status === 429 || this.status >= 500;
  }
}

/**
 * Sends a request once: a POST if it has a body.
 * @param {string} path @param {object} [body] @returns {Promise<any>}
 */
export async function once(path, body) {
  let response, answer;
  try {
    const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    response = await fetch(path, { ...post, signal: AbortSignal.timeout(35_000) });
    answer = response.ok ? await response.json() : await response.json().catch(() => ({}));
  } catch {
    throw new Refusal(0);
  }
  if (!response.ok) throw new Refusal(response.status, answer);
  return answer;
}

/**
 * Follows hanbeon's one rule: after no answer, 409, 429 or 5xx, send the very same request again.
 * @param {string} path @param {object} body
 */
export async function backend(path, body) {
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (let pauseMs = 250; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    try {
      return await once(`/shop/backend${path}`, body);
    } catch (error) {
      if (!(error instanceof Refusal && error.pending) || Date.now() > giveUpAt) throw error;
    }
    await new Promise((resume) => setTimeout(resume, pauseMs));
  }
}

/** @type {import("./types").Catalog} */
export const catalog = await once("/shop/catalog");

export const gatewayNamed = (/** @type {string | undefined} */ name) => catalog.gateways.find((gateway) => gateway.name === name);

/** The gateway that memberships are charged at. */
export const cardGateway = /** @type {import("./types").ListedGateway} */ (catalog.gateways.find((gateway) => gateway.savesCards));
