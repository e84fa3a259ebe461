// The backend's side of hanbeon: every route that the API key opens, and its events.
import { Webhook } from "standardwebhooks";
import { checkout, sender } from "./hanbeon.js";

export { HanbeonError } from "./hanbeon.js";

/**
 * Builds a path, with each id kept to its own segment.
 * @param {TemplateStringsArray} parts @param {(string | number)[]} ids
 */
function path(parts, ...ids) {
  const segments = ids.map((id) => {
    if (/^\.{0,2}$/.test(String(id ?? ""))) throw new TypeError(`the id after ${parts[0]} is missing`);
    return encodeURIComponent(id);
  });
  return String.raw(parts, ...segments);
}

// Dropping one of these for being undefined would list every customer's records.
const SELECTORS = ["reference", "paymentKey", "pgOrderId", "customerId", "approvalNumber", "accountNumber", "buyer", "amount"];

/** @param {Record<string, unknown>} query */
function queryString(query) {
  const fields = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value != null) fields.set(name, value instanceof Date ? value.toISOString() : String(value));
    else if (SELECTORS.includes(name)) throw new TypeError(`${name} is ${value}; leave it out to list without it`);
  }
  return fields.size > 0 ? `?${fields}` : "";
}

/** @type {typeof import("./server.js").connect} */
export const connect = ({ url = "", apiKey = "", ...retries }) => {
  // fetch would fail on either, which looks like no answer and would be retried for minutes.
  if (!/^https?:\/\//.test(url.trim()) || !URL.canParse(url)) throw new TypeError("url must be the stack's address, starting with https:// or http://");
  if (!/^[!-~]+$/.test(apiKey.trim())) throw new TypeError("apiKey must be one of the stack's API keys");
  const options = { url: url.trim(), token: apiKey.trim(), ...retries };
  const [send, asBuyer] = [sender(options), checkout(options)];
  const get = async (/** @type {string} */ route, query = {}) => send("GET", route + queryString(query));
  const post = (/** @type {string} */ route, /** @type {unknown} */ body = undefined) => send("POST", route, body);

  return {
    createOrder: (order) => post("/orders", order),
    getOrder: async (orderNo) => get(path`/orders/${orderNo}`),
    listOrders: (query) => get("/orders", query),
    search: (query) => get("/search", query),
    cancelOrder: async (orderNo) => post(path`/orders/${orderNo}/cancel`),
    syncOrder: async (orderNo) => post(path`/orders/${orderNo}/sync`),
    refund: async (orderNo, refund) => post(path`/orders/${orderNo}/refunds`, refund),
    takeBackRefund: async (orderNo, takeBack) => post(path`/orders/${orderNo}/refunds/take-back`, takeBack),
    issueCashReceipt: async (orderNo, receipt) => post(path`/orders/${orderNo}/cash-receipt`, receipt),
    cancelCashReceipt: async (orderNo, cancel) => post(path`/orders/${orderNo}/cash-receipt/cancel`, cancel),
    registerDelivery: async (orderNo, delivery) => post(path`/orders/${orderNo}/delivery`, delivery),

    prepare: asBuyer.prepare,
    confirm: asBuyer.confirm,
    getPayment: async (pgOrderId) => get(path`/payments/${pgOrderId}`),
    getNotice: async (pgOrderId, arrival) => get(path`/payments/${pgOrderId}/notice`, arrival),

    createCard: (card) => post("/cards", card),
    importCard: (card) => post("/cards/import", card),
    checkImport: (members) => post("/imports/check", members),
    getCard: async (cardId) => get(path`/cards/${cardId}`),
    listCards: (query) => get("/cards", query),
    confirmCard: async (cardId, fields) => post(path`/cards/${cardId}/confirm`, fields),
    getCardNotice: async (cardId, arrival) => get(path`/cards/${cardId}/notice`, arrival),
    deleteCard: async (cardId) => post(path`/cards/${cardId}/delete`),
    charge: async (orderNo, charge) => post(path`/orders/${orderNo}/charge`, charge),

    createSubscription: (subscription) => post("/subscriptions", subscription),
    getSubscription: async (id) => get(path`/subscriptions/${id}`),
    listSubscriptions: (query) => get("/subscriptions", query),
    cancelSubscription: async (id, cancel) => post(path`/subscriptions/${id}/cancel`, cancel),
    resumeSubscription: async (id) => post(path`/subscriptions/${id}/resume`),
    changeCard: async (id, change) => post(path`/subscriptions/${id}/card`, change),
    changePrice: async (id, change) => post(path`/subscriptions/${id}/price`, change),
    createProductLink: (link) => post("/subscriptions/link", link),
    createLink: async (id, link) => post(path`/subscriptions/${id}/link`, link),
    setProduct: async (id, product) => post(path`/subscriptions/${id}/product`, product),
    previewPlan: async (id, change) => post(path`/subscriptions/${id}/plan/preview`, change),
    changePlan: async (id, change) => post(path`/subscriptions/${id}/plan`, change),
    pauseSubscription: async (id, pause) => post(path`/subscriptions/${id}/pause`, pause),
    extendSubscription: async (id, freeTime) => post(path`/subscriptions/${id}/extend`, freeTime),
    retrySubscription: async (id, retry) => post(path`/subscriptions/${id}/retry`, retry),

    listEvents: (query) => get("/events", query),
    getOrderEvents: async (orderNo, query) => get(path`/orders/${orderNo}/events`, query),
    resendEvents: async (orderNo, which) => post(path`/orders/${orderNo}/events/resend`, which),
    getSubscriptionEvents: async (id, query) => get(path`/subscriptions/${id}/events`, query),
    resendSubscriptionEvents: async (id, which) => post(path`/subscriptions/${id}/events/resend`, which),

    listCases: (query) => get("/cases", query),
    resolveCase: async (orderNo, number, resolution) => post(path`/orders/${orderNo}/cases/${number}/resolve`, resolution),
    resolveCardCase: async (cardId, number, resolution) => post(path`/cards/${cardId}/cases/${number}/resolve`, resolution),
    resolveSubscriptionCase: async (id, number, resolution) => post(path`/subscriptions/${id}/cases/${number}/resolve`, resolution),
    listGateways: () => get("/gateways"),
    pauseGateway: async (gateway, why) => post(path`/gateways/${gateway}/pause`, why),
    resumeGateway: async (gateway, why) => post(path`/gateways/${gateway}/resume`, why),
    listMerchantAccounts: () => get("/merchant-accounts"),
    takeBackSameAccount: (takeBack) => post("/merchant-accounts/take-back", takeBack),
    getAudit: async (day, query) => get(path`/audits/${day}`, query),
    requestAudit: async (day) => post(path`/audits/${day}`),
    getStatement: async (month) => get(path`/statements/${month}`),
    requestStatement: async (month) => post(path`/statements/${month}`),
    getRestore: () => get("/restore"),
    checkRestore: (decisions) => post("/restore/check", decisions),
    finishRestore: (finish) => post("/restore/finish", finish),
    listStaff: () => get("/staff"),
    addMember: (member) => post("/staff", member),
    removeMember: (member) => post("/staff/remove", member),
    signMemberOut: (member) => post("/staff/sign-out", member),
    doctor: () => post("/doctor"),
  };
};

/** @type {typeof import("./server.js").verifyEvent} */
export const verifyEvent = ({ secret, body, headers }) => {
  if (!secret || !/^(whsec_)?[A-Za-z0-9+/]+=*$/.test(secret.trim())) throw new TypeError("secret must be the stack's events secret, which is not its API key");
  if (typeof body !== "string" && !(body instanceof Uint8Array)) {
    throw new TypeError('body must be the bytes as they came, not parsed JSON; in Express, use express.raw({ type: "*/*" })');
  }
  const fields = Symbol.iterator in headers ? Object.fromEntries(/** @type {Iterable<[string, string]>} */ (headers)) : headers;
  return /** @type {import("./server.js").Event} */ (new Webhook(secret).verify(body, /** @type {Record<string, string>} */ (fields)));
};

// These go by what an event holds, so that they also take the types that a later release adds.

/** @param {import("./server.js").Event} event */
export const isOrderEvent = (event) => event.type !== "ping" && "orderNo" in event.data;

/** @param {import("./server.js").Event} event */
export const isCardEvent = (event) => "card" in event.data;

/** @param {import("./server.js").Event} event */
export const isSubscriptionEvent = (event) => "subscription" in event.data;
