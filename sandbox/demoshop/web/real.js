// Opens a gateway's real payment window, for a sandbox that was given test keys.
import { element } from "./page.js";

/** @type {Record<string, { toss: string, nicepay: object }>} Easy pay is offered inside the card window. */
const METHODS = {
  card: { toss: "CARD", nicepay: { method: "card" } },
  easy_pay: { toss: "CARD", nicepay: { method: "cardAndEasyPay" } },
  transfer: { toss: "TRANSFER", nicepay: { method: "bank" } },
  virtual_account: { toss: "VIRTUAL_ACCOUNT", nicepay: { method: "vbank", vbankHolder: "한번상점" } },
  phone: { toss: "MOBILE_PHONE", nicepay: { method: "cellphone", isDigital: false } },
};

/** @param {string} src @returns {Promise<any>} the window, which then has the gateway's globals */
function load(src) {
  return new Promise((done, fail) => {
    const onerror = () => fail(new Error(`The payment window could not be loaded from ${src}`));
    document.head.append(Object.assign(document.createElement("script"), { src, onload: () => done(window), onerror }));
  });
}

/** @param {import("./hanbeon.js").Prepared} prepared @param {string} method @param {HTMLElement} container */
export async function openRealWindow({ gateway, window: { clientKey, amount, request } }, method, container) {
  if (gateway === "nicepay") {
    const { AUTHNICE } = await load("https://pay.nicepay.co.kr/v1/js/");
    return AUTHNICE.requestPay({ ...request, ...METHODS[method].nicepay, fnError: (/** @type {{ errorMsg: string }} */ e) => alert(e.errorMsg) });
  }

  const { TossPayments } = await load("https://js.tosspayments.com/v2/standard");
  const [toss, buyer] = [TossPayments(clientKey), { customerKey: TossPayments.ANONYMOUS }];
  if (!clientKey.includes("_gck_")) return toss.payment(buyer).requestPayment({ ...request, amount, method: METHODS[method].toss });
  const widgets = toss.widgets(buyer);
  const pay = Object.assign(element("button", "결제하기", "primary"), { type: "button" });
  pay.onclick = () => widgets.requestPayment(request).catch((/** @type {Error} */ error) => alert(error.message));
  container.replaceChildren(Object.assign(element("div", ""), { id: "methods" }), pay);
  await widgets.setAmount(amount);
  await widgets.renderPaymentMethods({ selector: "#methods" });
}

/** @param {import("./hanbeon.js").CardWindow} cardWindow */
export async function openRealCardWindow({ clientKey, customerKey, request }) {
  const { TossPayments } = await load("https://js.tosspayments.com/v2/standard");
  await TossPayments(clientKey).payment({ customerKey }).requestBillingAuth(request);
}
