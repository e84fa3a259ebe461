// Opens the window of whichever gateway was prepared. Each gateway has a module, and a line in the registry here.
import { kakaoPayModule } from "./gateway-kakaopay.js";
import { nicePayModule } from "./gateway-nicepay.js";
import { openTossCardWindow, tossModule } from "./gateway-toss.js";
import { optionNotOfferedError } from "./windowkit.js";

/** @type {Map<string, import("./windowkit.js").GatewayModule<any>>} */
const GATEWAY_MODULES = new Map(Object.entries({ toss: tossModule, nicepay: nicePayModule, kakaopay: kakaoPayModule }));

/** @type {import("./gateways.js").Method[]} */
const WINDOW_METHODS = ["card", "kakaopay", "naverpay", "tosspay", "payco", "samsungpay", "applepay", "easy_pay", "transfer", "virtual_account", "phone"];

// 90 days, which is the most that Toss takes, and the most that an order allows.
const MAX_DEPOSIT_HOURS = 2160;

/** @type {typeof import("./gateways.js").openWindow} */
export const openWindow = async (prepared, options = {}) => {
  if (!prepared || !prepared.window) throw new TypeError("openWindow takes the whole answer of a prepare that succeeded");
  const { gateway } = prepared;
  const gatewayModule = GATEWAY_MODULES.get(gateway);
  if (!gatewayModule) {
    throw new TypeError(`this version of the hanbeon package has no window for the gateway "${gateway}", only for ${[...GATEWAY_MODULES.keys()].join(", ")}`);
  }

  const offered = gatewayModule.methods(prepared.window);
  const method = options.method || prepared.method || offered[0];
  if (!WINDOW_METHODS.includes(method)) throw new TypeError(`method must be one of ${WINDOW_METHODS.join(", ")}, not "${method}"`);
  if (!offered.includes(method)) {
    const problem = `the gateway "${gateway}" does not open "${method}" with this shop's keys, only ${offered.join(", ")}`;
    throw Object.assign(new TypeError(`${problem}; prepare with { method: "${method}", gateway: "auto" }`), { code: "METHOD_NOT_OFFERED" });
  }
  checkCashOptions(method, options);

  const { sandbox, open } = gatewayModule.plan(prepared.window, method, options);
  if (!sandbox) return open();
  const asked = { ...(options.escrow && { escrow: "true" }), ...(options.cashReceipt && { cashReceipt: "true" }) };
  location.assign(`${sandbox}/shop/window.html#${new URLSearchParams({ method, prepared: JSON.stringify(prepared), ...asked })}`);
};

/**
 * A gateway ignores a field that does not suit the method. The buyer would then believe in an escrow or a receipt
 * that does not exist.
 * @param {import("./gateways.js").Method} method @param {import("./gateways.js").WindowOptions} options
 */
function checkCashOptions(method, { escrow, cashReceipt, depositHours }) {
  if (depositHours !== undefined && !(Number.isInteger(depositHours) && depositHours >= 1 && depositHours <= MAX_DEPOSIT_HOURS)) {
    throw new TypeError(`depositHours must be a whole number from 1 to ${MAX_DEPOSIT_HOURS}`);
  }
  // A form's value can be the text "false".
  if (escrow && escrow !== true) throw new TypeError("escrow must be true or false");
  if (cashReceipt && !["personal", "business"].includes(cashReceipt.type)) throw new TypeError('cashReceipt.type must be "personal" or "business"');
  if ((escrow || cashReceipt) && method !== "transfer" && method !== "virtual_account") {
    throw optionNotOfferedError(`${escrow ? "escrow" : "cashReceipt"} is only for the methods transfer and virtual_account, not for "${method}"`);
  }
}

/** @type {typeof import("./gateways.js").openCardWindow} */
export const openCardWindow = async (cardWindow, options) => {
  if (!cardWindow || !cardWindow.customerKey) throw new TypeError("openCardWindow takes the window that createCard answered with");
  await openTossCardWindow(cardWindow, options);
};
