// Confirms the payment or the card, and polls for the notice. This script displays nothing: it passes each
// result to show.js as an event.
import { checkout } from "../../../browser/hanbeon.js";
import { poller } from "../pagekit/poll.js";
import { page, stack } from "./stack.js";

let arrival = page.arrival;
let reason = page.windowMessage;

/** @param {import("./page").Update} update */
const announce = (update) => document.dispatchEvent(new CustomEvent("update", { detail: update }));

function fetchNotice() {
  const client = checkout({ ...stack, patienceMs: 0 });
  return page.cardId ? client.cardNotice(page.cardId, arrival) : client.notice(page.pgOrderId || "", arrival);
}

if (page.token) {
  const poll = poller(
    fetchNotice,
    (notice) => announce({ notice, reason: notice.code === arrival.code ? reason : undefined }),
    (problem) => announce({ problem }),
  );
  poll.after(page.notice);

  // The confirm has no timeout. It is retried until it gets a final answer, however long the buyer is offline.
  if (page.confirm) {
    const { paymentType } = page.confirm;
    const client = checkout({ ...stack, patienceMs: Infinity });
    /** @type {Promise<unknown>} */
    const confirmed = page.cardId ? client.confirmCard(page.cardId, page.confirm) : client.confirm(page.confirm);
    confirmed.then(poll.now, (refusal) => {
      arrival = { code: refusal.code };
      if (paymentType === "BRANDPAY") reason = "브랜드페이는 지원하지 않습니다. 다른 결제 수단을 선택해 주세요.";
      poll.now();
    });
  }
}
