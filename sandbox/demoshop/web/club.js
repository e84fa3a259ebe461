// All that the demo shop does to sell its membership. A real shop makes these calls on its backend.
import { backend, once, Refusal } from "./backend.js";

const PRODUCT = "club";
export const BASIC = { orderName: "감귤 클럽", amount: 9900 };
export const PLUS = { orderName: "감귤 클럽 플러스", amount: 19900 };

// This stands in for the shop's sign-in.
const customerId = (sessionStorage.customerId ??= `demo-${crypto.randomUUID().slice(0, 8)}`);
const returnUrl = `${location.origin}/shop/membership.html`;

// Both halves of a double click have this id, so they get the same join. Back starts a new visit.
let visitId = crypto.randomUUID();
addEventListener("pageshow", () => (visitId = crypto.randomUUID()));

/** @returns {Promise<import("./types").Subscription | undefined>} The live subscription, or else the newest. */
export async function findSubscription() {
  /** @type {{ subscriptions: import("./types").Subscription[] }} */
  const { subscriptions } = await once(`/shop/backend/subscriptions?customerId=${customerId}`);
  return subscriptions.find((s) => s.status !== "ENDED") ?? subscriptions[0];
}

export async function join() {
  try {
    const terms = { reference: visitId, customerId, product: PRODUCT, returnUrl, interval: "month", ...BASIC };
    location.assign((await backend("/subscriptions", terms)).url);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "already_subscribed")) throw error;
    await manage();
  }
}

export async function manage() {
  const subscription = await findSubscription();
  location.assign((await backend(`/subscriptions/${subscription?.subscriptionId}/link`, { returnUrl, allowPause: true })).url);
}

/**
 * Returns what the upgrade costs, and the function to call if the member agrees. That function charges at most once,
 * and only the sum that was shown.
 * @param {string} subscriptionId
 */
export async function quoteUpgrade(subscriptionId) {
  const change = { changeId: crypto.randomUUID(), when: "now", ...PLUS };
  /** @type {import("./types").PlanPreview} */
  const preview = await backend(`/subscriptions/${subscriptionId}/plan/preview`, change);
  const agree = (/** @type {string} */ consentedAt) =>
    backend(`/subscriptions/${subscriptionId}/plan`, { ...change, consentedAt, expectedCharge: preview.charge });
  return { preview, agree };
}
