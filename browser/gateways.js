// Opens the gateways' windows. Like hanbeon.js, it keeps to ES2019.

/**
 * @typedef {import("./gateways.js").WindowOptions} WindowOptions
 * @typedef {import("@tosspayments/tosspayments-sdk").TossPaymentsSDK} TossSDK
 * @typedef {((clientKey: string) => TossSDK) & { ANONYMOUS: string }} TossPayments
 * @typedef {{ TossPayments: TossPayments, AUTHNICE: { requestPay(request: object): void } }} SDKs
 */

const SCRIPTS = { TossPayments: "https://js.tosspayments.com/v2/standard", AUTHNICE: "https://pay.nicepay.co.kr/v1/js/" };

// Toss offers easy pay inside its card window.
const TOSS_METHODS = { card: "CARD", easy_pay: "CARD", transfer: "TRANSFER", virtual_account: "VIRTUAL_ACCOUNT", phone: "MOBILE_PHONE" };
const NICEPAY_METHODS = { card: "card", easy_pay: "cardAndEasyPay", transfer: "bank", virtual_account: "vbank", phone: "cellphone" };

/**
 * Loads a gateway's script, unless the page has it already.
 * @template {keyof SDKs} Name
 * @param {Name} name
 * @returns {Promise<SDKs[Name]>}
 */
async function load(name) {
  const sdks = /** @type {SDKs} */ (/** @type {unknown} */ (window));
  if (!sdks[name]) {
    await new Promise((onload, fail) => {
      const onerror = () => fail(new Error("결제창을 불러오지 못했습니다. 연결을 확인하고 다시 시도해 주세요."));
      document.head.append(Object.assign(document.createElement("script"), { src: SCRIPTS[name], onload, onerror }));
    });
  }
  return sdks[name];
}

/** The real SDKs would refuse the keys of the sandbox's simulated gateways. */
const isSimulated = (/** @type {string} */ clientKey) => clientKey.includes("_hanbeon_sandbox");

/** @type {typeof import("./gateways.js").openWindow} */
export const openWindow = async (prepared, options = {}) => {
  const { method = "card" } = options;
  if (!Object.keys(TOSS_METHODS).includes(method)) throw new TypeError(`method must be one of ${Object.keys(TOSS_METHODS).join(", ")}`);
  if (!prepared || !prepared.window) throw new TypeError("openWindow takes the whole answer of a prepare that succeeded");
  // This is checked in the sandbox too, so that it does not first show with real keys.
  const hasHolder = options.shopName || (options.nicepay && options.nicepay.vbankHolder);
  if (prepared.gateway === "nicepay" && method === "virtual_account" && !hasHolder) throw new TypeError("shopName is required for a virtual account at NICEPAY");

  if (isSimulated(prepared.window.clientKey)) {
    const returnUrl = prepared.gateway === "toss" ? prepared.window.request.successUrl : prepared.window.request.returnUrl;
    location.assign(`${new URL(returnUrl).origin}/shop/window.html#${new URLSearchParams({ method, prepared: JSON.stringify(prepared) })}`);
  } else if (prepared.gateway === "nicepay") {
    await openNicePay(prepared.window, method, options);
  } else {
    await openToss(prepared.window, method, options);
  }
};

/** @param {import("./hanbeon.js").NicePayWindow} window @param {import("./gateways.js").Method} method @param {WindowOptions} options */
async function openNicePay({ request }, method, { shopName, nicepay }) {
  const sdk = await load("AUTHNICE");
  const required = method === "virtual_account" ? { vbankHolder: shopName } : method === "phone" ? { isDigital: false } : {};
  // NICEPAY calls back only with an error: otherwise it posts the page to the return URL.
  await new Promise((_, fail) => {
    const fnError = (/** @type {{ errorMsg: string }} */ error) => fail(new Error(error.errorMsg));
    sdk.requestPay({ ...request, method: NICEPAY_METHODS[method], ...required, fnError, ...nicepay });
  });
}

/** @param {import("./hanbeon.js").TossWindow} window @param {import("./gateways.js").Method} method @param {WindowOptions} options */
async function openToss({ clientKey, amount, request }, method, { toss }) {
  const TossPayments = await load("TossPayments");
  const buyer = { customerKey: TossPayments.ANONYMOUS };
  if (!clientKey.includes("_gck_")) {
    // The SDK's types have an overload for each method, and the fields here suit them all.
    const chosen = /** @type {"CARD"} */ (TOSS_METHODS[method]);
    return TossPayments(clientKey).payment(buyer).requestPayment({ ...request, amount, method: chosen, ...toss });
  }
  const widgets = TossPayments(clientKey).widgets(buyer);
  await widgets.setAmount(amount);
  const paymentWindow = await widgets.renderPaymentWindow();
  await new Promise((done, fail) => {
    paymentWindow.on("cancel", async () => fail(Object.assign(new Error("결제를 취소하셨습니다."), { code: "USER_CANCEL" })));
    // Only one such window can be rendered at a time, so one that has failed makes way for the next.
    paymentWindow.on("paymentRequest", () => widgets.requestPayment({ ...request, ...toss }).then(done, (error) => {
      fail(error);
      return paymentWindow.destroy();
    }));
  });
}

/** @type {typeof import("./gateways.js").openCardWindow} */
export const openCardWindow = async (cardWindow, { toss } = {}) => {
  if (!cardWindow || !cardWindow.customerKey) throw new TypeError("openCardWindow takes the window that createCard answered with");
  const { clientKey, customerKey, request } = cardWindow;
  if (isSimulated(clientKey)) {
    location.assign(`${new URL(request.successUrl).origin}/shop/card.html#${encodeURIComponent(JSON.stringify(cardWindow))}`);
  } else {
    await (await load("TossPayments"))(clientKey).payment({ customerKey }).requestBillingAuth({ ...request, ...toss });
  }
};
