// The buyer's screen: the store, and a frame that stands for the buyer's tab.
import { backend, simulated } from "./backend.js";
import { checkout, HanbeonError } from "./hanbeon.js";
import { openWindow } from "./gateways.js";
import { $, act, element, fill, won } from "./page.js";
import { forget, remember, visit } from "./visit.js";

const IN_ENGLISH = { paid: "paid", waiting: "deposit awaited", failed: "not paid", pending: "checking", registered: "registered" };

const store = /** @type {HTMLFormElement} */ ($("store"));
const api = (/** @type {number} */ patienceMs) => checkout({ url: location.origin, token: visit.token ?? "", patienceMs });
const frame = () => $("screen").querySelector("iframe");

export const buyerIsPaying = () => frame() !== null;

/** Each opening has a frame of its own, so that Back never returns to an earlier window. */
function openFrame(/** @type {string} */ src) {
  const opened = Object.assign(document.createElement("iframe"), { src, title: "The buyer's tab" });
  // NICEPAY's form post is a step in the history, so Back from the return page leads to the spent window.
  opened.onload = () => visit.returnPage && opened.contentWindow?.location.pathname === "/shop/window.html" && closeFrame();
  $("screen").replaceChildren(opened);
  store.hidden = $("notice").hidden = true;
  $("leave").hidden = false;
  if (!history.state?.paying) history.pushState({ paying: true }, "");
  $("buyer").scrollIntoView({ block: innerWidth < innerHeight ? "start" : "nearest" });
}

function closeFrame() {
  remember({ returnPage: undefined });
  $("screen").replaceChildren();
  store.hidden = false;
  $("leave").hidden = true;
}

/** Anybody can type a URL, so its code is only handed to hanbeon, and its result is never read. */
function cameBack(/** @type {string} */ search) {
  const query = new URLSearchParams(search);
  if (visit.attempt && query.get("orderNo") === visit.orderNo) remember({ attempt: { ...visit.attempt, code: query.get("code") ?? "" } });
}

async function createOrder() {
  const item = /** @type {HTMLInputElement} */ (store.querySelector("[name=item]:checked"));
  const { orderNo, checkoutToken } = await backend("/orders", {
    // A real shop gives its cart's id here, so that a second press finds the same order.
    reference: `demo-${crypto.randomUUID()}`,
    amount: Number(item.value),
    orderName: item.dataset.name,
    returnUrl: `${location.origin}/shop/done.html`,
  });
  forget();
  remember({ orderNo, token: checkoutToken });
}

/** @param {import("./types").Gateway} gateway @param {string} method */
async function pay(gateway, method, tour = false) {
  // abandonDeposit closes the order's virtual account, if it has one. The button says so.
  const prepared = await api(60_000).prepare({ orderNo: visit.orderNo ?? "", gateway, abandonDeposit: true });
  remember({ attempt: { pgOrderId: prepared.pgOrderId } });
  if (!simulated[gateway]) return openWindow(prepared, { method: /** @type {import("./gateways.js").Method} */ (method), shopName: "한번상점" });
  openFrame(`/shop/window.html#${new URLSearchParams({ method, prepared: JSON.stringify(prepared), ...(tour && { tour: "1" }) })}`);
}

/** What hanbeon says that the buyer is to be told, once they are back in the store. */
export async function readNotice() {
  if (!visit.attempt || buyerIsPaying()) return undefined;
  return api(0).notice(visit.attempt.pgOrderId, { code: visit.attempt.code }).catch((error) => {
    if (error instanceof HanbeonError && !error.pending) return undefined; // the order is gone, which reading it will show
    throw error;
  });
}

/** @param {import("./types").Order} order @param {import("./hanbeon.js").Notice | undefined} notice */
export function showBuyer(order, notice) {
  $("again").hidden = !["OPEN", "WAITING_FOR_DEPOSIT"].includes(order.status);
  $("again").replaceChildren(`${order.orderName} ${won(order.amount)} 다시 결제 · `, Object.assign(element("span", order.status === "OPEN" ? "Pay again" : "Close the account and pay again"), { lang: "en" }));

  // A buyer who closed the window without paying needs no notice.
  const untouched = order.status === "OPEN" && order.attempts.at(-1)?.status === "READY" && !visit.attempt?.code;
  $("notice").hidden = !notice || untouched || buyerIsPaying();
  if (!notice) return;
  $("notice").dataset.result = notice.result;
  $("notice-title").replaceChildren(`${notice.title} `, Object.assign(element("small", IN_ENGLISH[notice.result]), { lang: "en" }));
  $("notice-message").textContent = notice.message;
  fill("notice-facts", notice.facts.map(({ label, value }) => [label, value]));
}

const chosen = (/** @type {string} */ name) => String(new FormData(store).get(name));
const chosenGateway = () => /** @type {import("./types").Gateway} */ (chosen("gateway"));

store.addEventListener("submit", (event) => {
  event.preventDefault();
  act("buyer", async () => {
    if (event.submitter !== $("again")) await createOrder();
    await pay(chosenGateway(), chosen("method"));
  });
});

$("tour").hidden = !simulated.toss && !simulated.nicepay;
$("tour").addEventListener("click", () => act("buyer", async () => {
  closeFrame();
  await createOrder();
  await pay(simulated[chosenGateway()] ? chosenGateway() : simulated.toss ? "toss" : "nicepay", "card", true);
}));

$("leave").addEventListener("click", closeFrame);
addEventListener("popstate", closeFrame);

addEventListener("message", (/** @type {MessageEvent<import("./types").FrameMessage>} */ { origin, data: { leftWindow, reachedShop } }) => {
  if (origin !== location.origin || !visit.attempt || !buyerIsPaying()) return;
  if (leftWindow) remember({ attempt: { ...visit.attempt, fault: leftWindow.fault }, returnPage: leftWindow.url });
  // A tab that is closed as it confirms sends that one request, and never hears the answer.
  if (leftWindow?.leaves) api(0).confirm(leftWindow.confirm).catch(() => {});
  if (reachedShop !== undefined) cameBack(reachedShop);
  if (leftWindow?.leaves || reachedShop !== undefined) closeFrame();
});

cameBack(location.search);
history.replaceState(history.state, "", "/");
if (visit.returnPage) openFrame(visit.returnPage);
