// Confirms a card that the member has entered, polls for the view, and sends the member's actions.
import { checkout, sender } from "../../../browser/hanbeon.js";
import { $, endAutoLeave, leave, link } from "../pagekit/display.js";
import { poller } from "../pagekit/poll.js";
import { recallHome, rememberHome } from "./home.js";
import { renderStep, renderView, setBusy } from "./render.js";

/** @type {import("./page").Page} */
const page = JSON.parse(document.scripts[0].text);
// The page is under /subscriptions/, under whatever path the API has.
const stack = { url: location.origin + location.pathname.slice(0, location.pathname.lastIndexOf("/subscriptions/")), token: page.token || location.hash.slice(1) };
const consent = /** @type {HTMLInputElement} */ ($("consent"));

/** What only this browser knows. Every request carries it. */
const known = {
  cardId: page.cardId || "", authenticated: String(!!page.arrival.authenticated), code: page.arrival.code || "", message: page.windowMessage || "",
  did: "", refused: "", older: "",
};
const path = () => `/subscriptions/${encodeURIComponent(page.subscriptionId)}/page?${new URLSearchParams(known)}`;

/** @type {import("./page").View} */
const WRONG_LINK = {
  state: "wrong_link", tone: "neutral", final: true, leave: "never",
  title: "만료되었거나 잘못된 주소입니다", message: "상점에서 다시 열어 구독 상태를 확인해 주세요.",
};

const STEP = "step";

/** The view on screen, and the time when it first appeared. */
let shown = { view: WRONG_LINK, json: "", since: 0 };
/** The action whose step is on screen. It keeps the stamp of the view that the member chose it on. */
let chosen = { name: "", stamp: "" };
let sending = false;

/** @param {import("./page").View} view */
function show(view) {
  $("offline").hidden = true;
  if (sending) return;
  const homeUrl = recallHome(page.subscriptionId);
  if (view.goHome && view.home && homeUrl) return location.replace(homeUrl);
  // Rewriting unchanged text would make a screen reader repeat it, and would disable the buttons again.
  const json = JSON.stringify(view);
  if (json !== shown.json) {
    if (JSON.stringify(view.terms) !== JSON.stringify(shown.view.terms)) consent.checked = false; // it was given to other terms
    if (view.stamp !== chosen.stamp) closeStep(view);
    shown = { view, json, since: Date.now() };
    renderView(view, homeUrl, press);
  }
  link("back", view.returnUrl);
  leave(view, shown.since);
}

/** @param {"offline" | "wrong link"} problem */
function showProblem(problem) {
  if (problem === "wrong link") return show(WRONG_LINK);
  $("offline").hidden = false;
  // Offline, the link would lead to the browser's error page.
  link("back", undefined);
  $("leaving").hidden = true;
}

/** @type {() => Promise<import("./page").View>} */
const fetchView = () => sender({ ...stack, patienceMs: 0 })("GET", path());
const poll = poller(fetchView, show, showProblem);

/** @param {import("./page").Action} action */
function press({ name, step }) {
  if (shown.view.consent && !consent.checked) {
    $("consent-missing").hidden = false;
    return consent.focus();
  }
  chosen = { name, stamp: shown.view.stamp || "" };
  if (!step) return act();
  // A step looks like a page of its own, so it gets an entry in the history, and Back returns to the overview.
  if (history.state !== STEP) history.pushState(STEP, "");
  renderStep(shown.view, step);
}

/** Shows the overview again, and leaves the step's entry in the history. @param {import("./page").View} view */
function closeStep(view) {
  renderStep(view, undefined);
  if (history.state !== STEP) return;
  history.replaceState(null, ""); // going back takes a moment, and a second call must not leave the page
  history.back();
}

/** Sends the chosen action. It is retried until it gets an answer, however long the member is offline. */
async function act() {
  if (sending) return;
  const { name: action, stamp } = chosen;
  const months = Number(new FormData(/** @type {HTMLFormElement} */ ($("step"))).get("months"));
  const body = { action, stamp, months, consent: consent.checked, requestId: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  Object.assign(known, { did: action, refused: "" });
  setBusy((sending = true));
  /** @type {import("./page").View | { windowUrl: string }} */
  const view = await sender({ ...stack, patienceMs: Infinity, onRetry: () => showProblem("offline") })("POST", path(), body).catch(failure);

  // Back can bring this very page back, so it must not stay busy.
  setBusy((sending = false));
  poll.stop();
  if ("windowUrl" in view) {
    if (!page.cardId) rememberHome(page.subscriptionId);
    return location.assign(view.windowUrl);
  }
  known.refused = view.refused ? "true" : "";
  closeStep(view);
  show(view);
  scrollTo(0, 0);
  if (!view.final) poll.later();
}

/** Returns the view after an error that no retry would mend. @param {{ status: number }} error @returns {import("./page").View} */
function failure({ status }) {
  known.did = "";
  return status === 401 ? WRONG_LINK : { ...shown.view, banner: { tone: "failed", text: "요청을 처리하지 못했습니다. 상점에 문의해 주세요." } };
}

$("step").addEventListener("submit", (event) => {
  event.preventDefault();
  act();
});
$("dismiss").addEventListener("click", () => closeStep(shown.view));
addEventListener("popstate", () => closeStep(shown.view));
history.scrollRestoration = "manual"; // closing a step must leave its outcome in view, at the top
$("stay").addEventListener("click", endAutoLeave);
$("older").addEventListener("click", () => {
  known.older = "true";
  poll.now();
});
consent.addEventListener("change", () => ($("consent-missing").hidden = true));
// A new link to the same subscription differs only in its fragment, so the browser does not load the page again.
addEventListener("hashchange", () => location.reload());

// The confirm comes first, so that an error in the display cannot stop it.
if (page.cardId && page.confirm) {
  checkout({ ...stack, patienceMs: Infinity }).confirmCard(page.cardId, page.confirm).then(poll.now, (refusal) => {
    Object.assign(known, { authenticated: "false", code: refusal.code });
    poll.now();
  });
}
// A token that a messenger has damaged may not even be a valid header.
if (/^[\w-]+$/.test(stack.token)) poll.now();
else show(WRONG_LINK);
