// Shows the order's view, follows the order, and handles the buyer's taps.
import { sender } from "../../../browser/hanbeon.js";
import { $ } from "../pagekit/display.js";
import { poller } from "../pagekit/poll.js";
import { recallReason } from "../pagekit/reason.js";
import { receiptForm } from "../returnpage/receiptform.js";
import { copyAccountNumber, escrowBox, renderAlert, renderBusy, renderEscrowChoice, renderLinks, renderView, revealButtons } from "./render.js";
import { lastWindow, tap } from "./tap.js";

/** How long a tap is retried. A window must not open long after the buyer has stopped waiting for it. */
const TAP_PATIENCE_MS = 4000;
/** How long the buttons stay off once the browser has been sent to a window. The buyer may stop that navigation. */
const LEAVING_MS = 10000;

/** @type {import("./page").Page} */
const page = JSON.parse(document.scripts[0].text);
// The page is at /checkout/{orderNo}/{token}, under whatever path the API has.
const stack = { url: location.origin + location.pathname.slice(0, location.pathname.lastIndexOf("/checkout/")), token: page.token || "" };
const orderPath = `/checkout/${encodeURIComponent(page.orderNo || "")}`;
const offerReceipt = receiptForm(stack);

/** @type {import("./page").View} */
const WRONG_LINK = {
  state: "wrong_link", result: "failed", code: "wrong_link", final: true, leave: "never", facts: [], orderName: "", amount: "", orderFacts: [],
  title: "잘못된 주소입니다", message: "주소가 중간에 잘리지 않았는지 확인하시거나, 상점에서 결제 화면을 다시 열어 주세요.",
};

let shown = { view: WRONG_LINK, json: "" };
/** The button whose window is being opened, or is open. @type {import("./page").Button | undefined} */
let tapped;
/** Why the last tap opened no window. @type {import("./page").Alert | undefined} */
let tapProblem;
/** The state of the view on which the last tap was refused. If the next view has another state, that view is the reason. */
let refusedIn = "";
let mustReload = false;

/** @param {import("./page").View} view */
function show(view) {
  if (mustReload) return location.reload();
  $("offline").hidden = true;
  if (refusedIn && refusedIn !== view.state) tapProblem = undefined;
  const json = JSON.stringify(view);
  if (!shown.json && view.escrowChosen) escrowBox.checked = true;
  if (json !== shown.json) renderView(view, press);
  offerReceipt(view.cashReceiptOffer);
  shown = { view, json };
  renderLinks(view);
  // While a window is being opened, the buttons must not move under the buyer's finger.
  if (!tapped || view.state !== "open") renderAlert(alertOf(view));
}

/** @param {import("./page").View} view @returns {import("./page").Alert | undefined} */
function alertOf({ state, title, message, remarks, calm, code }) {
  if (state !== "open") return state === "deposit" ? tapProblem : undefined;
  if (tapProblem) return { ...tapProblem, message: [tapProblem.message, remarks].filter(Boolean).join("\n") };
  return { title, calm, message: [recallReason(lastWindow().attempt, code || ""), message].filter(Boolean).join("\n") };
}

/** @param {"offline" | "wrong link"} problem */
function showProblem(problem) {
  if (problem === "wrong link") return show(WRONG_LINK);
  $("offline").hidden = false;
  renderLinks(undefined); // offline, a link would lead to the browser's error page
}

/** @param {import("./page").Button | undefined} button */
function setTapped(button) {
  tapped = button;
  renderBusy(button, button ? "결제창을 열고 있습니다." : "");
}

/** @param {import("./page").TapEnd} end @param {import("./page").Button} button @returns {import("./page").Alert | undefined} */
function problemOf(end, { label }) {
  switch (end) {
    case "no gateway":
      return { title: `지금은 ${escrowBox.checked ? "에스크로 " : ""}${label} 결제를 이용할 수 없습니다`, message: "다른 결제 수단을 선택하거나, 잠시 후 다시 시도해 주세요." };
    case "no answer":
      return { title: "결제창을 열지 못했습니다", message: "연결을 확인하고 다시 시도해 주세요." };
    case "refused":
      return { title: "결제창을 열지 못했습니다", message: "다른 결제 수단을 선택하거나, 상점에 문의해 주세요." };
    default:
      return undefined;
  }
}

/** @param {import("./page").Button} button */
async function press(button) {
  if (tapped) return;
  const { view } = shown;
  setTapped(button);
  const send = (/** @type {object} */ body) => sender({ ...stack, patienceMs: TAP_PATIENCE_MS })("POST", orderPath, body);
  const end = await tap({ method: button.method, escrow: escrowBox.checked }, view, send, () => renderBusy(button, "결제창이 열리지 않아 다른 결제사로 연결하고 있습니다."));
  if (end === "leaving") await new Promise((resume) => setTimeout(resume, LEAVING_MS));

  tapProblem = problemOf(end, button);
  refusedIn = end === "refused" ? view.state : "";
  setTapped(undefined);
  if (tapProblem && !refusedIn) renderAlert(alertOf(shown.view));
  poll.now();
}

/** @type {() => Promise<import("./page").View>} */
const fetchView = () => sender({ ...stack, patienceMs: 0 })("GET", `${orderPath}?${new URLSearchParams({ ...lastWindow() })}`);

const poll = poller(page.token ? fetchView : async () => WRONG_LINK, show, showProblem);

// Back from a gateway's window can restore this page as it was left. A gateway's script may have covered the page with
// its own layer by then, so the page is loaded again. That waits for an answer, so as not to end on an error page.
addEventListener("pageshow", (event) => (mustReload = event.persisted && !!tapped));
escrowBox.addEventListener("change", renderEscrowChoice);
$("other").addEventListener("click", () => revealButtons($("choose").hidden));
$("copy").addEventListener("click", () => shown.view.account && copyAccountNumber(shown.view.account.number));

const firstView = page.token ? page.view : WRONG_LINK;
if (firstView) show(firstView);
poll.after(firstView);
document.body.dataset.ready = "true";
