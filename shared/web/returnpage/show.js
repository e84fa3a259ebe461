// Shows the notices that confirm.js fetches, and takes the buyer back to the shop or to the hosted checkout.
import { $, endAutoLeave, fillFacts, leave, link } from "../pagekit/display.js";
import { rememberReason } from "../pagekit/reason.js";
import { receiptForm } from "./receiptform.js";
import { page, stack } from "./stack.js";

const offerReceipt = receiptForm(stack);

/** The text on screen, and the time when it first appeared. */
let shown = { words: "", since: 0 };

/** @param {Pick<import("../../../browser/hanbeon.js").Notice, "result" | "code" | "title" | "message" | "facts">} notice */
function write({ result, code, title, message, facts }) {
  // Rewriting unchanged text would make a screen reader repeat it, and would clear the buyer's selection.
  const words = JSON.stringify([title, message, facts]);
  if (words === shown.words) return;
  shown = { words, since: Date.now() };
  Object.assign($("page").dataset, { result, code: code || "" });
  document.title = $("title").textContent = title;
  $("message").textContent = message;
  fillFacts("facts", facts);
}

/** @param {import("./page").Update} update */
function show({ notice, reason, problem }) {
  $("offline").hidden = problem !== "offline";
  // Without a notice, hide the link too: offline, it would lead to the browser's error page.
  const returnUrl = notice && (notice.checkoutUrl || notice.returnUrl);
  link("back", returnUrl);
  if (notice) {
    $("back").textContent = notice.checkoutUrl ? "결제 화면으로 돌아가기" : "상점으로 돌아가기";
    if (notice.checkoutUrl && reason) rememberReason(page.pgOrderId || "", notice.code || "", reason);
    write({ ...notice, message: [reason, notice.message].filter(Boolean).join("\n") });
    link("receipt", notice.receiptUrl);
    offerReceipt(notice.cashReceiptOffer);
    leave({ leave: notice.leave, returnUrl }, shown.since);
  } else if (problem === "wrong link") {
    const message = page.forCard ? "상점에서 카드가 등록되었는지 확인해 주세요." : "상점의 주문 내역에서 결제 상태를 확인해 주세요.";
    write({ result: "failed", code: "wrong_link", title: "잘못된 주소입니다", message, facts: [] });
  } else {
    $("leaving").hidden = true;
  }
}

document.addEventListener("update", (event) => show(/** @type {CustomEvent} */ (event).detail));
$("stay").addEventListener("click", endAutoLeave);
$("cash-offer").addEventListener("click", endAutoLeave);

if (!page.token) show({ problem: "wrong link" });
else if (page.notice) show({ notice: page.notice, reason: page.notice.code === page.arrival.code ? page.windowMessage : undefined });
