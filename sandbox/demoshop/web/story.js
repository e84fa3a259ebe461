// Says in a line what is happening. It goes by the books, and by the fault that was chosen for the cause.
import { gatewayNamed } from "./backend.js";
import { $, clock, element, won } from "./page.js";
import { visit } from "./visit.js";

/** @param {import("./types").Books} books @param {boolean} buyerIsPaying */
function describe({ order, recorded, held = recorded }, buyerIsPaying) {
  if (order.cases.some((c) => !c.closedAt)) return "This needs a person, so an alarm rings. The console says what to do.";

  const attempt = order.attempts.find((a) => ["IN_PROGRESS", "COMPLETED", "WAITING_FOR_DEPOSIT"].includes(a.status)) ?? order.attempts.at(-1);
  const gateway = gatewayNamed(attempt?.gateway);
  const fault = visit.fault?.pgOrderId === attempt?.pgOrderId ? visit.fault?.kind : undefined;
  if (attempt?.status === "IN_PROGRESS") {
    const cause = fault === "crash" ? "hanbeon's function crashed before it could record that" : "hanbeon has not heard so";
    const known = held > recorded ? `The gateway took ${won(held - recorded)}, but ${cause}.` : "hanbeon asked for the approval, and has no answer.";
    const netCancelAt = attempt.nextLookAt ? ` at ${clock(attempt.nextLookAt)}` : "";
    return `${known} ${buyerIsPaying ? "The buyer's page keeps asking." : `The buyer has left. Unless it settles first, a scheduled job will undo it${netCancelAt}.`}`;
  }
  if (attempt?.status === "NET_CANCELING") return "hanbeon has given the payment up, and is net-cancelling (망취소) whatever the gateway took.";
  if (order.refunds.some((r) => r.status === "IN_PROGRESS")) return "The refund is stored, and its outcome is unknown. It is safe to send again.";
  if (held !== recorded) {
    const look = order.attempts.map((a) => a.nextLookAt).filter((at) => at !== undefined).sort()[0];
    const webhook = gateway?.sendsWebhooks;
    const mends = look
      ? `${webhook ? "its webhook or " : ""}the look-up at ${clock(look)} will`
      : `no look-up is planned, so only ${webhook ? "its webhook, " : ""}the daily audit or “Look it up now” will`;
    return `Money moved at the gateway, and ${mends} bring it into our record.`;
  }

  switch (order.status) {
    case "PAID":
      return `Paid, once: ${won(order.amount)}.` + (fault ? " The first answer was lost, so hanbeon asked the gateway what had happened." : "");
    case "PARTIALLY_REFUNDED":
    case "REFUNDED":
      return `${won(order.refundedAmount)} of ${won(order.amount)} has been refunded.`;
    case "WAITING_FOR_DEPOSIT":
      return order.entries.some((e) => e.kind === "deposit_reversal" && e.pgOrderId === attempt?.pgOrderId)
        ? "The bank undid the deposit, so the order waits again."
        : "The buyer has a virtual account to pay into. Nothing has been deposited.";
    case "CANCELED":
    case "EXPIRED":
      return `The order ${order.status === "CANCELED" ? "was cancelled" : "has expired"}, and can no longer be paid.`;
  }
  if (attempt?.reversal?.amount) {
    const rule = gateway?.netCancelsLostReplies && ["lost_reply", "timeout"].includes(fault ?? "") ? ` ${gateway.english} asks for this whenever its answer is lost.` : "";
    return `Net-cancelled (망취소): the ${won(attempt.reversal.amount)} has gone back to the buyer, who may pay again.${rule}`;
  }
  if (attempt?.status === "NET_CANCELED") return "The payment was given up, and nothing was charged. hanbeon keeps watch in case the approval lands late.";
  if (attempt?.status === "FAILED") return `${attempt.virtualAccount ? "The virtual account was closed" : "The gateway declined"}. No money moved, and the buyer may pay again.`;
  return buyerIsPaying ? "The buyer is paying. No money has moved yet." : "The order is open. No money has moved.";
}

let toldOf = "";

/** @param {import("./types").Books} books @param {boolean} buyerIsPaying */
export function tell(books, buyerIsPaying) {
  const line = describe(books, buyerIsPaying);
  if (toldOf !== books.order.orderNo) $("steps").replaceChildren();
  toldOf = books.order.orderNo;
  if (line === $("steps").lastElementChild?.textContent) return;
  $("story").textContent = line;
  $("steps").append(element("li", line));
  $("history").hidden = false;
}
