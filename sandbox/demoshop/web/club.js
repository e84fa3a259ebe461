// All that the demo shop does to sell its membership. A real shop makes these calls on its backend.
import { backend, Refusal } from "./backend.js";

export const BASIC = { orderName: "감귤 클럽", amount: 9900 };
export const PLUS = { orderName: "감귤 클럽 플러스", amount: 19900 };

// This stands in for the shop's sign-in.
export const customerId = (sessionStorage.customerId ??= `demo-${crypto.randomUUID().slice(0, 8)}`);
const member = { customerId, product: "club", returnUrl: `${location.origin}/shop/membership.html` };

export async function join() {
  try {
    location.assign((await backend("/subscriptions", { ...member, ...BASIC, interval: "month" })).url);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "already_subscribed")) throw error;
    await manage();
  }
}

export async function manage() {
  location.assign((await backend("/subscriptions/link", { ...member, allowPause: true })).url);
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
