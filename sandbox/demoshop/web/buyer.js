// The buyer's screen: the store, and a frame that stands for the buyer's tab.
import { backend, catalog } from "./backend.js";
import { chosen, chosenGateway, chosenMethod, store } from "./choices.js";
import { checkout, HanbeonError } from "./hanbeon.js";
import { openWindow } from "./gateways.js";
import { $, act, fill, gloss, won } from "./page.js";
import { forget, remember, visit } from "./visit.js";

const IN_ENGLISH = { paid: "paid", waiting: "deposit awaited", failed: "not paid", pending: "checking", registered: "registered" };
/** @type {Record<string, string | undefined>} The result of a refunded order is still `paid`. */
const REFUNDED = { PARTIALLY_REFUNDED: "partly refunded", REFUNDED: "refunded" };

const api = (/** @type {number} */ patienceMs) => checkout({ url: location.origin, token: visit.token ?? "", patienceMs });

export const buyerIsPaying = () => $("screen").querySelector("iframe") !== null;

/** Each opening has a frame of its own, so that Back never returns to an earlier window. */
function openFrame(/** @type {string} */ src) {
  const frame = Object.assign(document.createElement("iframe"), { src, title: "The buyer's tab" });
  frame.onload = () => {
    const { pathname: path, href } = frame.contentDocument?.location ?? {};
    if (path?.startsWith("/checkout/")) remember({ tab: href, leftWindow: false });
    // A window's form post is a step in the history, so Back from the return page leads to the spent window.
    if (path === "/shop/window.html" && visit.leftWindow) closeFrame();
  };
  remember({ code: undefined });
  $("screen").replaceChildren(frame);
  frame.focus({ preventScroll: true }); // the button that had the focus is about to be hidden
  store.hidden = $("notice").hidden = true;
  $("leave").hidden = false;
  if (!history.state?.paying) history.pushState({ paying: true }, "");
  $("buyer").scrollIntoView({ block: innerWidth < innerHeight ? "start" : "nearest" });
}

function closeFrame() {
  remember({ tab: undefined, leftWindow: false });
  $("screen").replaceChildren();
  store.hidden = false;
  $("leave").hidden = true;
}

/** Anybody can type a URL, so its code is only handed to hanbeon, and its result is never read. */
function cameBack(/** @type {string} */ search) {
  const query = new URLSearchParams(search);
  if (query.get("orderNo") === visit.orderNo) remember({ code: query.get("code") ?? "" });
}

async function createOrder() {
  const item = /** @type {HTMLInputElement} */ (store.querySelector("[name=item]:checked"));
  const { orderNo, checkoutToken, checkoutUrl } = await backend("/orders", {
    // A real shop gives its cart's id here, so that a second press finds the same order.
    reference: `demo-${crypto.randomUUID()}`,
    amount: Number(item.value),
    orderName: item.dataset.name,
    returnUrl: `${location.origin}/shop/done.html`,
  });
  forget();
  remember({ orderNo, token: checkoutToken, checkoutUrl });
}

/** A real gateway's window needs the whole tab, and the hosted page allows a frame only on its own origin. */
function openHostedCheckout() {
  const url = new URL(visit.checkoutUrl ?? "");
  if (url.origin === location.origin && catalog.gateways.every((gateway) => gateway.simulated)) openFrame(url.href);
  else location.assign(url);
}

/**
 * What a shop does on a payment page of its own.
 * @param {import("./types").ListedGateway} gateway @param {import("./hanbeon.js").Method} method
 */
async function openGatewayWindow({ name, simulated }, method, tour = false) {
  // abandonDeposit closes the order's virtual account, if it has one. The button says so.
  const prepared = await api(60_000).prepare({ orderNo: visit.orderNo ?? "", gateway: name, method, abandonDeposit: true });
  if (!simulated) return openWindow(prepared, { shopName: "한번상점" });
  const address = "redirect" in prepared.window ? prepared.window.redirect.desktop : `/shop/window.html#${new URLSearchParams({ method, prepared: JSON.stringify(prepared) })}`;
  openFrame(tour ? `${address}&tour=1` : address);
}

const pay = async () => (chosen("page") === "hosted" ? openHostedCheckout() : openGatewayWindow(chosenGateway(), chosenMethod()));

/** What hanbeon says that the buyer is to be told, once they are back in the store. @param {import("./types").Order} order */
export async function readNotice({ orderNo, attempts }) {
  const latest = attempts.at(-1);
  if (!latest || orderNo !== visit.orderNo || buyerIsPaying()) return undefined;
  return api(0).notice(latest.pgOrderId, { code: visit.code }).catch((error) => {
    if (error instanceof HanbeonError && !error.pending) return undefined; // the order is gone, which reading it will show
    throw error;
  });
}

/** @param {import("./types").Order} order @param {import("./hanbeon.js").Notice | undefined} notice */
export function showBuyer(order, notice) {
  $("again").hidden = !["OPEN", "WAITING_FOR_DEPOSIT"].includes(order.status);
  // The hosted checkout asks the buyer before it closes an account.
  const closesAccount = order.status === "WAITING_FOR_DEPOSIT" && chosen("page") === "own";
  $("again").replaceChildren(`${order.orderName} ${won(order.amount)} 다시 결제 · `, gloss(closesAccount ? "Close the account and pay again" : "Pay again", "span"));

  // A buyer who closed the window without paying needs no notice.
  const untouched = order.status === "OPEN" && order.attempts.at(-1)?.status === "READY" && !visit.code;
  $("notice").hidden = !notice || untouched || buyerIsPaying();
  if (!notice) return;
  const english = REFUNDED[order.status] ?? IN_ENGLISH[notice.result];
  $("notice").dataset.result = order.status === "REFUNDED" ? "refunded" : notice.result;
  $("notice-title").replaceChildren(`${notice.title} `, gloss(english));
  $("notice-message").textContent = notice.message;
  fill("notice-facts", notice.facts.map(({ label, value }) => [label, value]));
}

store.addEventListener("submit", (event) => {
  event.preventDefault();
  act("buyer", () => createOrder().then(pay));
});
$("again").addEventListener("click", () => act("buyer", pay));

const tourGateway = () => [chosenGateway(), ...catalog.gateways].find((gateway) => gateway.simulated);
$("tour").hidden = !tourGateway();
$("tour").addEventListener("click", () => act("buyer", async () => {
  const gateway = /** @type {import("./types").ListedGateway} */ (tourGateway());
  closeFrame();
  await createOrder();
  await openGatewayWindow(gateway, gateway.methods[0], true);
}));

$("leave").addEventListener("click", closeFrame);
addEventListener("popstate", closeFrame);

addEventListener("message", (/** @type {MessageEvent<import("./types").FrameMessage>} */ { origin, data: { leftWindow, reachedShop } }) => {
  if (origin !== location.origin || !buyerIsPaying()) return;
  if (leftWindow) remember({ fault: { pgOrderId: leftWindow.confirm.orderId, kind: leftWindow.fault }, tab: leftWindow.url, leftWindow: true });
  // A tab that is closed as it confirms sends that one request, and never hears the answer.
  if (leftWindow?.leaves) api(0).confirm(leftWindow.confirm).catch(() => {});
  if (reachedShop !== undefined) cameBack(reachedShop);
  if (leftWindow?.leaves || reachedShop !== undefined) closeFrame();
});

cameBack(location.search);
history.replaceState(history.state, "", "/");
if (visit.tab) openFrame(visit.tab);
