// The form with which a buyer asks for a cash receipt, on the return page and on the hosted checkout.
import { checkout } from "../../../browser/hanbeon.js";
import { $ } from "../pagekit/display.js";

const RECEIPT_PATIENCE_MS = 30000;

const cashInput = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ ($(id));

/** @param {string} text */
function showReceiptResult(text, failed = false) {
  $("cash-result").textContent = text;
  $("cash-result").dataset.failed = String(failed);
  if (text) $("cash-result").scrollIntoView({ block: "nearest" });
}

/**
 * Wires the form up. The function that it returns takes each notice's offer, and shows or hides the form.
 * @param {{ url: string, token: string }} stack
 * @returns {(offer: import("../../../browser/hanbeon.js").Notice["cashReceiptOffer"]) => void}
 */
export function receiptForm(stack) {
  const client = checkout({ ...stack, patienceMs: RECEIPT_PATIENCE_MS });
  let orderNo = "";
  let sending = false;
  /** The submission that has no final answer. Submitting the same entries again repeats its receiptId. */
  let unanswered = { entries: "", receiptId: "" };

  /** @param {boolean} now */
  function setSending(now) {
    sending = now;
    $("cash-send").setAttribute("aria-disabled", String(now));
    $("cash-send").textContent = now ? "신청하고 있습니다" : "신청하기";
  }

  async function submit() {
    const type = cashInput("cash-business").checked ? "business" : "personal";
    const number = cashInput("cash-number").value;
    const entries = `${type} ${number}`;
    const receiptId = entries === unanswered.entries ? unanswered.receiptId : crypto.getRandomValues(new Uint32Array(4)).join("-");
    unanswered = { entries: "", receiptId: "" };
    try {
      await client.requestCashReceipt({ orderNo, receiptId, type, number });
      cashInput("cash-number").value = "";
      showReceiptResult("현금영수증을 신청했습니다. 국세청에 반영되기까지 며칠 걸릴 수 있습니다.");
      $("cash-result").focus(); // the button that had the focus is about to be hidden
    } catch (thrown) {
      const { pending, code, message } = /** @type {import("../../../browser/hanbeon.js").HanbeonError} */ (thrown);
      if (pending) unanswered = { entries, receiptId };
      $("cash-number").setAttribute("aria-invalid", String(code === "invalid_request"));
      // A refusal that is not in Korean came from a proxy, or from a release that has no such route.
      const refusal = /[가-힣]/.test(message) ? message : "현금영수증을 신청하지 못했습니다. 상점에 문의해 주세요.";
      showReceiptResult(pending ? "신청 결과를 아직 확인하지 못했습니다. 잠시 후 이 화면에서 다시 확인해 주세요." : refusal, !pending);
    }
  }

  function labelNumber() {
    const business = cashInput("cash-business").checked;
    $("cash-label").textContent = business ? "사업자등록번호" : "휴대폰 번호";
    cashInput("cash-number").placeholder = business ? "000-00-00000" : "010-0000-0000";
  }

  labelNumber(); // a browser can restore the choice after a reload
  $("cash-form").addEventListener("change", labelNumber);
  $("cash-form").addEventListener("input", () => $("cash-number").removeAttribute("aria-invalid"));
  $("cash-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    setSending(true);
    showReceiptResult("");
    await submit();
    setSending(false);
    document.dispatchEvent(new CustomEvent("ask"));
  });

  return (offer) => {
    const when = offer && offer.when;
    if (offer) orderNo = offer.orderNo;
    // The form comes back if the receipt has failed, so an earlier "requested" is no longer true.
    if (when === "now" && $("cash-offer").hidden && $("cash-result").dataset.failed !== "true") showReceiptResult("");
    $("cash-offer").hidden = when !== "now";
    $("cash-later").hidden = when !== "after_deposit";
  };
}
