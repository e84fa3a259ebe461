// The demo shop's membership: a saved card, a subscription on it, and the sandbox's clock.
import { backend, once, Refusal, simulated } from "./backend.js";
import { openCardWindow } from "./gateways.js";
import { $, act, fill, won } from "./page.js";

const REFRESH_MS = 400;
const DAY_MS = 24 * 60 * 60 * 1000;

/** @type {import("./types").Member} */
let member = JSON.parse(sessionStorage.getItem("member") ?? "null") ?? newMember();
/** @type {import("./types").Subscription | undefined} */
let subscription;

/** @returns {import("./types").Member} */
function newMember() {
  return { customerId: `demo-${crypto.randomUUID().slice(0, 8)}`, customerKeys: {} };
}

/** @param {Partial<import("./types").Member>} change */
function remember(change) {
  member = { ...member, ...change };
  sessionStorage.setItem("member", JSON.stringify(member));
}

const day = (/** @type {string} */ time) => time.slice(0, 10);

async function saveCard() {
  const { cardId, window: cardWindow } = await backend("/cards", {
    reference: `demo-${crypto.randomUUID()}`, customerId: member.customerId, returnUrl: `${location.origin}/shop/membership.html`,
  });
  remember({ newCardId: cardId, customerKeys: { ...member.customerKeys, [cardId]: cardWindow.customerKey } });
  await openCardWindow(cardWindow);
}

/** Anybody can type a URL, so the card is read from hanbeon, and the result in the query never is. */
async function useNewCard() {
  const cardId = member.newCardId;
  const card = await once(`/shop/backend/cards/${cardId}`);
  if (card.status !== "ACTIVE") throw new Error(`No card was registered. ${card.gatewayMessage ?? ""}`);
  if (subscription && subscription.status !== "ENDED") {
    await backend(`/subscriptions/${subscription.subscriptionId}/card`, { cardId });
  } else {
    // The card's id is the reference, so a reload finds the same subscription.
    const { subscriptionId } = await backend("/subscriptions", { reference: cardId, cardId, amount: 9900, orderName: "감귤 클럽", interval: "month" });
    remember({ subscriptionId });
  }
  remember({ newCardId: undefined });
}

/** @param {import("./types").Subscription} s */
function story(s) {
  if (s.status === "ENDED") return s.endReason === "canceled" ? "The membership has ended, and nothing more is charged." : "The card could not be charged, so the membership has ended.";
  if (s.openCharge || s.status === "PENDING") return "A charge is on its way to the gateway.";
  if (s.cancel) return `Canceled. It runs until ${day(s.endsAt ?? "")}, and is not charged again.`;
  if (s.endsAt) return `The card is dead, so it is not tried again. Without a new one the membership ends on ${day(s.endsAt)}.`;
  if (s.status === "PAST_DUE") return `The card was declined. It is tried again on ${day(s.nextChargeAt ?? "")}, or at once on a new card.`;
  return `Paid through ${day(s.paidThrough ?? "")}, when the next month is charged.`;
}

async function refresh() {
  $("today").textContent = day((await once("/sandbox/clock")).now);
  if (!member.subscriptionId) return;
  /** @type {import("./types").Subscription} */
  const s = (subscription = await once(`/shop/backend/subscriptions/${member.subscriptionId}`));
  const [running, periods] = [s.status !== "ENDED", s.periods ?? []];
  const { details, status } = await once(`/shop/backend/cards/${s.cardId}`);
  if ($("story").textContent !== story(s)) $("story").textContent = story(s);
  $("paid").textContent = String(periods.filter((p) => p.paid).length);
  Object.assign($("status"), { hidden: false, textContent: s.status, className: `badge ${{ ACTIVE: "good", PENDING: "wait", PAST_DUE: "bad", ENDED: "" }[s.status]}` });
  $("console").setAttribute("href", `/console/subscriptions/${s.subscriptionId}`);
  fill("card", [[`${details.issuer} ${details.cardNumber ?? ""}`, status, "badge"]]);
  fill("periods", periods.map((p) => [`${day(p.startsAt)} to ${day(p.endsAt)}`, p.paid ? "paid" : "unpaid", p.paid ? "badge good" : "badge wait"]));
  for (const [id, offered] of Object.entries({ join: !running, change: running, cancel: running && !s.cancel, resume: running && s.cancel, issuer: running && simulated.toss })) {
    $(id).hidden = !offered;
  }
  if (simulated.toss) await showGateway(s);
}

/** @param {import("./types").Subscription} s */
async function showGateway(s) {
  /** @type {[import("./types").Ledger, { customerKey: string, declines?: string }[]]} */
  const [ledger, cards] = await Promise.all([once("/sandbox/toss/ledger"), once("/sandbox/toss/cards")]);
  const orders = (s.periods ?? []).map((p) => p.orderNo);
  const entries = ledger.entries.filter((e) => orders.includes(e.orderId.split("_")[0]));
  $("held").textContent = won(entries.reduce((sum, e) => sum + e.amount, 0));
  fill("entries", entries.map((e) => [`${new Date(e.at).toLocaleDateString("sv", { timeZone: "Asia/Seoul" })} · ${e.kind}`, (e.amount > 0 ? "+" : "") + won(e.amount)]));
  if ($("gateway").ariaBusy !== "true") {
    const declines = cards.find((card) => card.customerKey === member.customerKeys[s.cardId])?.declines ?? "";
    for (const choice of $("issuer").querySelectorAll("input")) choice.checked = choice.value === declines;
  }
}

/** A month on is just past the next renewal, if one is ahead. */
function monthAfter(/** @type {Date} */ now) {
  const renewal = new Date(subscription?.paidThrough ?? 0);
  return subscription?.status === "ACTIVE" && renewal > now ? renewal.getTime() + 60_000 : now.getTime() + 31 * DAY_MS;
}

/** @param {(now: Date) => number} after */
const moveClock = (after) => act("clock", async () => once("/sandbox/clock", { to: new Date(after(new Date((await once("/sandbox/clock")).now))) }));
/** @param {string} route @param {object} body */
const change = (route, body) => act("buyer", () => backend(`/subscriptions/${member.subscriptionId}/${route}`, body));

$("day").onclick = () => moveClock((now) => now.getTime() + DAY_MS);
$("month").onclick = () => moveClock(monthAfter);
$("join").onclick = $("change").onclick = () => act("buyer", saveCard);
$("cancel").onclick = () => change("cancel", { when: "period_end" });
$("resume").onclick = () => change("resume", {});
$("issuer").onchange = (event) => act("gateway", () => {
  const code = /** @type {HTMLInputElement} */ (event.target).value;
  return once(`/sandbox/toss/cards/${code ? "decline" : "accept"}`, { customerKey: member.customerKeys[subscription?.cardId ?? ""], code });
});
if (!simulated.toss) {
  $("ledger").textContent = "A real gateway's ledger is in its own console.";
  $("held").textContent = "?";
}

let cameBack = new URLSearchParams(location.search).get("cardId") === member.newCardId;
history.replaceState(null, "", location.pathname);
for (;;) {
  try {
    await refresh();
    $("stopped").hidden = true;
    if (cameBack) await act("buyer", useNewCard).then(refresh);
    cameBack = false;
    document.body.dataset.ready = "true";
  } catch (error) {
    // A sandbox that was started again has none of the earlier one's members.
    if (error instanceof Refusal && error.status === 404) {
      sessionStorage.removeItem("member");
      location.reload();
    }
    $("stopped").hidden = false;
  }
  await new Promise((resume) => setTimeout(resume, REFRESH_MS));
}
