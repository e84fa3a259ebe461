// The demo shop's words for the API's statuses, codes and errors.

/** @type {Record<string, [text: string, tone: string] | undefined>} Of orders, attempts, refunds, subscriptions, receipts and escrows. */
const STATUSES = {
  OPEN: ["Open", ""], READY: ["Not sent", ""], PROCESSING: ["Being checked", "wait"], IN_PROGRESS: ["No answer yet", "wait"],
  WAITING_FOR_DEPOSIT: ["Awaiting deposit", "wait"], PAID: ["Paid", "good"], COMPLETED: ["Done", "good"], FAILED: ["Failed", "bad"],
  PARTIALLY_REFUNDED: ["Partly refunded", "good"], REFUNDED: ["Refunded", ""], CANCELED: ["Cancelled", ""], EXPIRED: ["Expired", ""],
  NET_CANCELING: ["Net-cancelling", "wait"], NET_CANCELED: ["Net-cancelled", "bad"],
  PENDING: ["Joining", "wait"], ACTIVE: ["Active", "good"], PAST_DUE: ["Past due", "bad"], PAUSED: ["Paused", "wait"], ENDED: ["Ended", ""],
  RECEIPT_PENDING: ["At the tax office", "wait"], RECEIPT_ISSUED: ["Issued", "good"], RECEIPT_FAILED: ["Failed", "bad"], RECEIPT_CANCELED: ["Cancelled", ""],
  ESCROW_AWAITING_DEPOSIT: ["Awaiting deposit", "wait"], ESCROW_IN_PROGRESS: ["Held", "wait"], ESCROW_CANCEL_REQUESTED: ["Cancel requested", "bad"],
  ESCROW_CONFIRMED: ["Confirmed", "good"], ESCROW_CANCELED: ["Cancelled", ""], ESCROW_UNTRACKED: ["In the gateway's console", ""],
};

/** @param {string} status @returns {[text: string, className: string]} */
export function badge(status) {
  const [text, tone] = STATUSES[status] ?? [status, ""];
  return [text, `badge ${tone}`];
}

/** @param {Record<string, string>} words */
const translate = (words) => (/** @type {string} */ code) => words[code] ?? code;

/** A way to pay. */
export const means = translate({ easy_pay: "any wallet", virtual_account: "deposit" });

/** A line of a gateway's ledger. */
export const movement = translate({ issue: "account opened", close: "account closed", deposit_reversal: "deposit undone" });

/** The calls of one kind that a gateway has received. */
export const calls = translate({
  begin: "Payments begun", approve: "Approvals asked for", lookup: "Look-ups", cancel: "Cancels asked for", netcancel: "Net-cancels asked for",
  receipt_issue: "Cash receipts asked for", receipt_cancel: "Cancels of a receipt", receipt_lookup: "Look-ups of a receipt",
  escrow_lookup: "Look-ups of the escrow", delivery: "Deliveries registered",
});

/** @type {Record<string, string | undefined>} */
const ERRORS = {
  order_paid: "This order is already paid.",
  order_refunded: "This order has been refunded.",
  order_canceled: "This order was cancelled.",
  order_expired: "This order has expired.",
  awaiting_deposit: "This order is waiting for a deposit.",
  too_many_attempts: "This order has used up its attempts. Place a new order.",
  needs_review: "A person must look at this order first, in the console.",
  not_found: "The sandbox does not have this any more. It may have been started again.",
  refund_refused: "The gateway refused the refund.",
  refund_exceeds_balance: "Less than this is left to refund.",
  escrow_forbids_refund: "Money in escrow can only be refunded in full.",
  payment_failed: "The card was declined.",
  card_unusable: "The card can no longer be charged.",
  amount_mismatch: "The price has changed meanwhile. Ask for the upgrade again.",
  subscription_state: "The membership cannot be changed just now.",
  subscription_ended: "The membership has ended.",
  unavailable: "The gateway cannot be used just now. Try again, or choose another gateway.",
};

/**
 * Puts an error into a sentence. hanbeon's `detail` is written for a log, so only the gateway's own message is added.
 * @param {Error & { status?: number, code?: string, pending?: boolean, gatewayMessage?: string }} error
 */
export function explain({ status, code, pending, message, gatewayMessage }) {
  if (status === undefined) return message; // from a payment window, and written for the buyer
  if (status === 0) return "The sandbox did not answer.";
  if (status === 400 && !code) return `The simulated gateway refused: ${message}.`;
  const otherwise = pending ? "There is no final answer yet. It is safe to try again." : "hanbeon refused this. The browser's developer tools show its answer.";
  return `${ERRORS[code ?? ""] ?? otherwise} ${gatewayMessage ?? ""}`.trim();
}
