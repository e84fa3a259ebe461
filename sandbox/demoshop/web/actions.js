// What the shop's staff, the buyer's bank and the gateway's console can do to the order.
import { backend, gatewayNamed, once, Refusal } from "./backend.js";
import { $, act, clearErrors, showError, won } from "./page.js";
import { remember, visit } from "./visit.js";

/**
 * The second half of a double click is ignored, even if another button has moved under it.
 * @param {string} id @param {unknown} possible @param {() => unknown} action
 */
const offer = (id, possible, action) =>
  Object.assign($(id), { hidden: !possible, onclick: (/** @type {MouseEvent} */ click) => click.detail > 1 || action() });

/**
 * The refund got its id when it was asked for. So a double tap, a retry and a
 * reload all send that one refund, and only asking anew makes another.
 * @param {import("./types").Order} order @param {import("./types").Attempt | undefined} active
 */
async function sendRefund(order, active) {
  if (!visit.refund) return;
  const { refundId, amount } = visit.refund;
  const refundAccount = active?.virtualAccount && { bank: active.virtualAccount.bankCode, accountNumber: "1002-000-000000", holderName: "예금주" };
  const end = () => visit.refund?.refundId === refundId && remember({ refund: undefined });
  remember({ refund: { refundId, amount, sent: true } });
  try {
    await backend(`/orders/${order.orderNo}/refunds`, { refundId, amount, reason: "고객 요청", refundAccount });
    end();
  } catch (error) {
    if (error instanceof Refusal && !error.pending) end();
    throw error;
  }
}

/**
 * The page gets no answer to a refund if it is reloaded meanwhile, so it takes the outcome from the order. It also
 * drops a question that another refund has overtaken.
 * @param {import("./types").Order} order @param {number} left
 */
function endRefundByRecord(order, left) {
  if (!visit.refund) return;
  const { refundId, amount, sent } = visit.refund;
  const stored = order.refunds.find((refund) => refund.refundId === refundId);
  if (stored?.status === "FAILED") showError("record", new Refusal(422, { code: "refund_refused", gatewayMessage: stored.gatewayMessage }));
  if (stored ? stored.status !== "IN_PROGRESS" : !sent && amount > left) remember({ refund: undefined });
}

/** @param {import("./types").Books} books */
export function offerActions({ order, recorded, held }) {
  const active = order.attempts.find((a) => ["COMPLETED", "WAITING_FOR_DEPOSIT"].includes(a.status));
  const left = ["PAID", "PARTIALLY_REFUNDED"].includes(order.status) ? order.amount - order.refundedAmount : 0;
  endRefundByRecord(order, left);

  const amount = Math.min(5000, left);
  offer("refund", amount > 0 && !visit.refund, () => {
    clearErrors();
    remember({ refund: visit.refund ?? { refundId: crypto.randomUUID(), amount } });
  }).textContent = `Refund ${won(amount)}…`;
  $("refund-form").hidden = !visit.refund;
  if (visit.refund) {
    const { sent, amount } = visit.refund;
    $("refund-question").textContent = sent ? `The refund of ${won(amount)} has no final answer yet.` : `Refund ${won(amount)} to the buyer?`;
    offer("refund-yes", true, () => act("record", () => sendRefund(order, active))).textContent = sent ? "Send the same refund again" : "Yes, refund";
    offer("refund-no", !sent, () => remember({ refund: undefined }));
  }

  const byShop = (/** @type {string} */ route, body = {}) => () => act("record", () => backend(`/orders/${order.orderNo}/${route}`, body));
  const { cashReceipt, escrow } = order;
  const paidInCash = left > 0 && ["transfer", "virtual_account"].includes(active?.details?.kind ?? "");
  offer("cash-receipt", paidInCash && !cashReceipt, byShop("cash-receipt", { receiptId: "demo", type: "unidentified" }));
  const inEscrow = escrow?.status === "IN_PROGRESS";
  offer("delivery", inEscrow && !escrow.deliveryRegisteredAt, byShop("delivery", { courier: "CJ대한통운", trackingNumber: "6000-0000-0000" }));
  offer("cancel", ["OPEN", "WAITING_FOR_DEPOSIT"].includes(order.status), byShop("cancel"));
  offer("sync", order.status !== "PROCESSING" && held !== recorded, byShop("sync"));

  /** @param {string} control @param {unknown} possible @param {object} [more] */
  const atGateway = (control, possible, more) => offer(control, possible && gatewayNamed(active?.gateway)?.simulated, () =>
    act("gateway", () => once(`/sandbox/${active?.gateway}/${control}`, { paymentKey: active?.paymentKey, ...more })));
  atGateway("deposit", order.status === "WAITING_FOR_DEPOSIT" && !held);
  atGateway("reverse-deposit", order.status === "PAID" && active?.virtualAccount && held);
  atGateway("escrow/confirm", inEscrow && escrow.deliveryRegisteredAt);
  atGateway("console-refund", held && held >= 1000 && left > 0, { amount: 1000 });
}
