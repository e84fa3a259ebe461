// Opens NICEPAY's payment window, through its script.
import { buyerLeftError, optionNotOfferedError, sandboxOrigin, sdkLoader, windowError } from "./windowkit.js";

/**
 * @typedef {import("./gateways.js").Method} NicePayMethod
 * @typedef {{ requestPay(request: object): void }} NicePaySDK
 * @typedef {{ msg?: string, errorMsg?: string, errorCode?: string, resultCode?: string }} NicePayFailure
 */

const loadNicePaySDK = sdkLoader("https://pay.nicepay.co.kr/v1/js/", () => /** @type {{ AUTHNICE?: NicePaySDK }} */ (window).AUTHNICE);

/** @type {Partial<Record<NicePayMethod, string>>} */
const NICEPAY_METHODS = {
  card: "card", kakaopay: "kakaopay", naverpay: "naverpayCard", payco: "payco", samsungpay: "samsungpayCard", easy_pay: "cardAndEasyPay",
  transfer: "bank", virtual_account: "vbank", phone: "cellphone",
};

// Names are cut to NICEPAY's limits in UTF-8. They then also fit if NICEPAY counts in EUC-KR.
const NICEPAY_HOLDER_BYTES = 40;
const NICEPAY_BUYER_BYTES = 30;
const NICEPAY_EMAIL_BYTES = 60;

// The manual documents no field for the code of a failure. So the two codes for a buyer who leaves, and the
// manual's texts for them, are looked for in every field.
const NICEPAY_BUYER_LEFT = /\b(P091|I002)\b|결제 요청을 취소|사용자가 결제를 취소/;

/** @type {import("./windowkit.js").GatewayModule<import("./hanbeon.js").NicePayWindow>} */
export const nicePayModule = {
  methods: () => /** @type {NicePayMethod[]} */ (Object.keys(NICEPAY_METHODS)),
  plan({ clientKey, request }, method, { shopName, appScheme, escrow, buyerEmail, cashReceipt, depositHours, nicepay }) {
    const fields = { ...request, method: NICEPAY_METHODS[method], ...(method === "phone" && { isDigital: false }), ...(appScheme && { appScheme }), ...nicepay };
    Object.assign(fields, escrow && { useEscrow: true }, cashReceipt && nicePayReceipt(cashReceipt));
    if ((escrow || cashReceipt) && nicepay && nicepay.method) throw optionNotOfferedError("escrow and cashReceipt cannot be combined with nicepay.method");
    // Integrators report that a transfer in escrow fails without an address. The manual lists the field as optional.
    if (buyerEmail || (escrow && method === "transfer")) fields.buyerEmail = nicePayEmail(buyerEmail || fields.buyerEmail || "");
    if (fields.buyerName) fields.buyerName = cutForNicePay(fields.buyerName, NICEPAY_BUYER_BYTES);
    if (method === "virtual_account") {
      fields.vbankHolder = cutForNicePay(fields.vbankHolder || shopName || "", NICEPAY_HOLDER_BYTES);
      if (!fields.vbankHolder) throw new TypeError("shopName is required for a virtual account at NICEPAY");
      // NICEPAY prefers vbankValidHours to vbankExpDate, so it is not added to a deadline in the shop's own fields.
      if (depositHours && !fields.vbankValidHours && !fields.vbankExpDate) fields.vbankValidHours = depositHours;
    }
    return { sandbox: sandboxOrigin(clientKey, request.returnUrl), open: () => requestNicePay(fields) };
  },
};

/** @param {string} typed */
function nicePayEmail(typed) {
  const email = typed.normalize("NFKC").trim();
  if (!email) throw windowError("BAD_BUYER_EMAIL", "에스크로 계좌이체에는 이메일 주소가 필요합니다.");
  if (!/^[\w.%+'-]+@([a-z\d-]+\.)+[a-z]{2,}$/i.test(email)) throw windowError("BAD_BUYER_EMAIL", "이메일 주소가 올바르지 않습니다.");
  if (email.length > NICEPAY_EMAIL_BYTES) throw windowError("BAD_BUYER_EMAIL", `이메일 주소는 ${NICEPAY_EMAIL_BYTES}자까지 쓸 수 있습니다.`);
  return email;
}

/** NICEPAY needs the number together with the type, as digits only. @param {import("./gateways.js").WindowReceipt} receipt */
function nicePayReceipt({ type, number }) {
  if (typeof number !== "string") throw new TypeError("cashReceipt.number is required at NICEPAY, as a string");
  const digits = number.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu, "");
  if (type === "business") {
    if (!/^[1-9]\d{9}$/.test(digits)) throw windowError("BAD_RECEIPT_NUMBER", "현금영수증을 받을 사업자등록번호 10자리를 확인해 주세요.");
    return { directReceiptType: "company", directReceiptNo: digits };
  }
  const mobile = digits.replace(/^(00)?820?/, "0");
  if (!/^(010\d{8}|01[16789]\d{7,8})$/.test(mobile)) throw windowError("BAD_RECEIPT_NUMBER", "현금영수증을 받을 휴대폰 번호를 확인해 주세요.");
  return { directReceiptType: "individual", directReceiptNo: mobile };
}

/** @param {object} fields @returns {Promise<void>} */
async function requestNicePay(fields) {
  const sdk = await loadNicePaySDK();
  // NICEPAY calls back only with an error: otherwise it posts the page to the return URL.
  return new Promise((_, fail) => sdk.requestPay({
    // An integrator reports that the script does not always accept an arrow function here.
    fnError: function (/** @type {NicePayFailure | undefined} */ failure) {
      fail(nicePayError(failure || {}));
    },
    ...fields,
  }));
}

/** NICEPAY writes `msg` for the buyer, and `errorMsg` for the developer. @param {NicePayFailure} failure */
function nicePayError(failure) {
  const error = NICEPAY_BUYER_LEFT.test(Object.values(failure).join(" "))
    ? buyerLeftError()
    : windowError(failure.errorCode || failure.resultCode || "WINDOW_FAILED", failure.msg || "결제를 진행하지 못했습니다. 다시 시도해 주세요.");
  return Object.assign(error, { detail: failure.errorMsg });
}

/** Cuts between characters. @param {string} name @param {number} maxBytes */
function cutForNicePay(name, maxBytes) {
  // A name from a Mac can be decomposed into jamo, which take up to three times the bytes.
  const bytes = new TextEncoder().encode(name.normalize().trim());
  // In a stream, the decoder holds back a character that is not complete.
  return new TextDecoder().decode(bytes.slice(0, maxBytes), { stream: true }).trim();
}
