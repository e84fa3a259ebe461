// Opens the windows of Toss Payments, through version 2 of its SDK.
import { buyerLeftError, optionNotOfferedError, sandboxOrigin, sdkLoader } from "./windowkit.js";

/**
 * @typedef {import("./gateways.js").Method} TossMethod
 * @typedef {import("./gateways.js").TossOptions} TossOptions
 * @typedef {import("./hanbeon.js").TossWindow} TossWindow
 * @typedef {((clientKey: string) => import("@tosspayments/tosspayments-sdk").TossPaymentsSDK) & { ANONYMOUS: string }} TossPayments
 */

const loadTossSDK = sdkLoader("https://js.tosspayments.com/v2/standard", () => /** @type {{ TossPayments?: TossPayments }} */ (window).TossPayments);

// Toss has no window for wallets alone. CARD is its window for both cards and wallets.
/** @type {Partial<Record<TossMethod, string>>} */
const TOSS_METHODS = { card: "CARD", easy_pay: "CARD", transfer: "TRANSFER", virtual_account: "VIRTUAL_ACCOUNT", phone: "MOBILE_PHONE" };
/** @type {Partial<Record<TossMethod, string>>} */
const TOSS_WALLETS = { kakaopay: "KAKAOPAY", naverpay: "NAVERPAY", tosspay: "TOSSPAY", payco: "PAYCO", samsungpay: "SAMSUNGPAY", applepay: "APPLEPAY" };
const TOSS_RECEIPT_TYPES = /** @type {const} */ ({ personal: "소득공제", business: "지출증빙" });

const isTossWidgetKey = (/** @type {string} */ clientKey) => clientKey.includes("_gck_");

/** @type {import("./windowkit.js").GatewayModule<TossWindow>} */
export const tossModule = {
  // The widget's window lists the methods of the shop's contract, and takes no argument that picks a wallet.
  methods: ({ clientKey }) => /** @type {TossMethod[]} */ (Object.keys({ ...TOSS_METHODS, ...(isTossWidgetKey(clientKey) ? {} : TOSS_WALLETS) })),
  plan(window, method, { appScheme, escrow, cashReceipt, depositHours, toss }) {
    let options = { ...toss, ...(appScheme && { card: { appScheme, ...(toss && toss.card) } }) };
    if (depositHours && !isTossWidgetKey(window.clientKey)) options = withTossDeadline(depositHours, options);
    if (escrow) options = withTossEscrow(window, options);
    if (cashReceipt) options = withTossReceipt(window, method, cashReceipt.type, options);
    if ((escrow || cashReceipt) && options.method) throw optionNotOfferedError("escrow and cashReceipt cannot be combined with toss.method");
    return {
      sandbox: sandboxOrigin(window.clientKey, window.request.successUrl),
      open: () => (isTossWidgetKey(window.clientKey) ? openTossWidget(window, options) : openTossPayment(window, method, options)).catch(rethrowTossError),
    };
  },
};

/**
 * Toss refuses a request with both validHours and dueDate, so a deadline in the shop's own fields wins.
 * @param {number} validHours @param {TossOptions} options @returns {TossOptions}
 */
function withTossDeadline(validHours, options) {
  const own = options.virtualAccount || {};
  return own.validHours || own.dueDate ? options : { ...options, virtualAccount: { ...own, validHours } };
}

/**
 * Sets both groups, because in the widget the buyer can choose either method. Toss's types call escrowProducts required
 * for a shop with escrow, so by default the whole order is one product.
 * @param {TossWindow} window @param {TossOptions} options @returns {TossOptions}
 */
function withTossEscrow({ amount, request }, options) {
  const wholeOrder = [{ id: request.orderId, code: request.orderId, name: request.orderName, unitPrice: amount.value, quantity: 1 }];
  const inEscrow = (/** @type {TossOptions["transfer"]} */ group) => ({ ...group, useEscrow: true, escrowProducts: (group && group.escrowProducts) || wholeOrder });
  return { ...options, transfer: inEscrow(options.transfer), virtualAccount: inEscrow(options.virtualAccount) };
}

/**
 * Toss's request has no field for the number. Its window asks the buyer.
 * @param {TossWindow} window @param {TossMethod} method @param {"personal" | "business"} type @param {TossOptions} options
 * @returns {TossOptions}
 */
function withTossReceipt({ clientKey }, method, type, options) {
  if (method === "transfer" && isTossWidgetKey(clientKey)) {
    throw optionNotOfferedError("Toss's widget takes no cashReceipt for a transfer; leave it out, and ask for the receipt after the payment");
  }
  const group = method === "transfer" ? "transfer" : "virtualAccount";
  return { ...options, [group]: { ...options[group], cashReceipt: { type: TOSS_RECEIPT_TYPES[type] } } };
}

/** Toss has two codes for a buyer who leaves. @param {{ code?: string }} error @returns {never} */
function rethrowTossError(error) {
  throw error && error.code === "PAY_PROCESS_CANCELED" ? buyerLeftError() : error;
}

/** @param {TossWindow} window @param {TossMethod} method @param {TossOptions} options */
async function openTossPayment({ clientKey, amount, request }, method, options) {
  // A page can pass the same options for every method. The SDK's request has room only for the group of its own method.
  const { variantKey, card, transfer, virtualAccount, mobilePhone, ...common } = options;
  const chosen = common.method || TOSS_METHODS[method] || "CARD";
  /** @type {Record<string, object | null | undefined>} */
  const groups = {
    CARD: tossCardGroup(method, card), TRANSFER: transfer && { transfer }, VIRTUAL_ACCOUNT: virtualAccount && { virtualAccount }, MOBILE_PHONE: mobilePhone && { mobilePhone },
  };
  const TossPayments = await loadTossSDK();
  // The SDK's types have an overload for each method, and the fields here suit them all.
  const fields = { ...request, amount, ...common, ...groups[chosen], method: /** @type {"CARD"} */ (chosen) };
  await TossPayments(clientKey).payment({ customerKey: TossPayments.ANONYMOUS }).requestPayment(fields);
}

/** Toss ignores `easyPay` unless `flowMode` is DIRECT. @param {TossMethod} method @param {TossOptions["card"]} card */
function tossCardGroup(method, card) {
  const easyPay = TOSS_WALLETS[method] || (method === "easy_pay" && card && card.easyPay);
  return easyPay ? { card: { ...card, flowMode: "DIRECT", easyPay } } : card && { card };
}

/** @param {TossWindow} window @param {TossOptions} options */
async function openTossWidget({ clientKey, amount, request }, { variantKey, ...fields }) {
  const TossPayments = await loadTossSDK();
  const widgets = TossPayments(clientKey).widgets({ customerKey: TossPayments.ANONYMOUS });
  await widgets.setAmount(amount);
  const variants = typeof variantKey === "string" ? { paymentMethod: variantKey } : variantKey;
  const paymentWindow = await widgets.renderPaymentWindow(variantKey ? { variantKey: variants } : undefined);
  await new Promise((done, fail) => {
    paymentWindow.on("cancel", async () => fail(buyerLeftError()));
    // Only one such window can be rendered at a time, so a window that has failed makes way for the next.
    paymentWindow.on("paymentRequest", () => widgets.requestPayment({ ...request, ...fields }).then(done, (error) => {
      fail(error);
      return paymentWindow.destroy();
    }));
  });
}

/** @type {typeof import("./gateways.js").openCardWindow} */
export const openTossCardWindow = async (cardWindow, { toss } = {}) => {
  const { clientKey, customerKey, request } = cardWindow;
  const sandbox = sandboxOrigin(clientKey, request.successUrl);
  if (sandbox) return location.assign(`${sandbox}/shop/card.html#${encodeURIComponent(JSON.stringify(cardWindow))}`);
  const TossPayments = await loadTossSDK();
  await TossPayments(clientKey).payment({ customerKey }).requestBillingAuth({ ...request, ...toss }).catch(rethrowTossError);
};
