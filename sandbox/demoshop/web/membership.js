// The page of the demo shop's membership: the member's buttons, our record, the gateway's ledger and the sandbox's clock.
import { cardGateway, once, Refusal } from "./backend.js";
import { BASIC, customerId, join, manage, PLUS, quoteUpgrade } from "./club.js";
import { $, act, fill, won } from "./page.js";
import { badge, movement } from "./words.js";

const CONTROLS = `/sandbox/${cardGateway.name}`;
const REFRESH_MS = 400;
const DAY_MS = 24 * 60 * 60 * 1000;
const ENDINGS = {
  canceled: "The membership has ended, and nothing more is charged.",
  payment_failed: "The card could not be charged, so the membership has ended.",
  never_started: "The join was never finished, so nothing was charged.",
};

/** @type {import("./types").Subscription | undefined} */
let subscription;

const day = (time = "") => time.slice(0, 10);
/** @returns {Promise<string>} */
const sandboxTime = async () => (await once("/sandbox/clock")).now;

/** @param {import("./types").Subscription} s */
const awaitsCard = (s) => s.status === "PENDING" && !s.nextChargeAt && !s.openCharge;

/** @param {import("./types").Subscription} s */
function story(s) {
  if (s.endReason) return ENDINGS[s.endReason];
  if (awaitsCard(s)) return "The join is not finished, and nothing is charged. The member can press Join again.";
  if (s.openCharge || s.status === "PENDING") return "A charge is on its way to the gateway.";
  if (s.cancel) return `Canceled. It runs until ${day(s.endsAt)}, and is not charged again.`;
  if (s.pausesAt) return `Paused from ${day(s.pausesAt)} until ${day(s.resumesAt) || "the member resumes"}. Nothing is charged for that time.`;
  if (s.endsAt) return `The card is dead, so it is not tried again. Without a new one the membership ends on ${day(s.endsAt)}.`;
  if (s.status === "PAST_DUE") return `The card was declined. It is tried again on ${day(s.nextChargeAt)}, or at once on a new card.`;
  return `Paid through ${day(s.paidThrough)}, when the next month is charged.`;
}

/** @param {import("./types").Subscription | undefined} s */
function showMember(s) {
  const live = s && s.status !== "ENDED" && !awaitsCard(s) ? s : undefined;
  const { orderName, amount } = live ?? BASIC;
  $("plan-name").textContent = orderName;
  $("plan-price").textContent = `월 ${won(amount)}`;
  $("join").hidden = Boolean(live);
  $("manage").hidden = !live;
  $("upgrade").hidden = live?.status !== "ACTIVE" || Boolean(live.cancel) || amount === PLUS.amount;
  $("offer").hidden ||= $("upgrade").hidden;
  $("issuer").hidden = !live || !cardGateway.simulated;
}

/** @param {import("./types").Subscription} s */
async function showRecord(s) {
  /** @type {{ events: import("./types").SubscriptionEvent[] }} A page cannot receive events, so it reads them. */
  const { events } = await once(`/shop/backend/subscriptions/${s.subscriptionId}/events`);
  const periods = s.periods ?? [];
  if ($("story").textContent !== story(s)) $("story").textContent = story(s);
  $("entitled").textContent = events.at(-1)?.data.subscription.entitled ? "yes" : "no";
  const [textContent, className] = badge(s.status);
  Object.assign($("status"), { hidden: false, textContent, className });
  $("console").setAttribute("href", `/console/subscriptions/${s.subscriptionId}`);
  fill("periods", periods.map((p) => [`${day(p.startsAt)} to ${day(p.endsAt)}`, p.paid ? "Paid" : "Unpaid", p.paid ? "badge good" : "badge wait"]));
  fill("events", events.map(({ type, data }) => [type, data.subscription.entitled ? "entitled" : "not entitled"]));
}

/** @param {import("./types").Subscription} s */
async function showGateway(s) {
  /** @type {[import("./types").Ledger, { customerKey: string, declines?: string }[]]} */
  const [ledger, cards] = await Promise.all([once(`${CONTROLS}/ledger`), once(`${CONTROLS}/cards`)]);
  const orders = (s.periods ?? []).map((p) => p.orderNo);
  const entries = ledger.entries.filter((e) => orders.includes(e.orderId.split("_")[0]));
  $("held").textContent = won(entries.reduce((sum, e) => sum + e.amount, 0));
  fill("entries", entries.map((e) => [`${new Date(e.at).toLocaleDateString("sv", { timeZone: "Asia/Seoul" })} · ${movement(e.kind)}`, (e.amount > 0 ? "+" : "") + won(e.amount)]));
  if ($("gateway").ariaBusy !== "true") {
    const declines = cards.find((card) => card.customerKey === sessionStorage.customerKey)?.declines ?? "";
    for (const choice of $("issuer").querySelectorAll("input")) choice.checked = choice.value === declines;
  }
}

async function refresh() {
  $("today").textContent = day(await sandboxTime());
  const before = subscription;
  /** @type {{ subscriptions: import("./types").Subscription[] }} */
  const { subscriptions } = await once(`/shop/backend/subscriptions?customerId=${customerId}`);
  subscription = subscriptions.find((s) => s.status !== "ENDED") ?? subscriptions[0];
  showMember(subscription);
  // A sandbox that was started again has none of the earlier one's members.
  if (before && !subscription) location.reload();
  if (subscription) await showRecord(subscription);
  if (subscription && cardGateway.simulated) await showGateway(subscription);
}

async function offerUpgrade() {
  const { preview, agree } = await quoteUpgrade(subscription?.subscriptionId ?? "");
  $("quote").textContent = `남은 기간의 요금 ${won(preview.credit)}을 빼고 지금 ${won(preview.charge)}을 결제합니다. ` +
    `${day(preview.nextChargeAt)}부터는 매월 ${won(PLUS.amount)}이 결제됩니다.`;
  $("offer").hidden = false;
  $("agree").onclick = () => act("buyer", async () => {
    try {
      await agree(await sandboxTime());
    } catch (error) {
      // An unknown outcome keeps the offer, so that another click sends the same changeId.
      $("offer").hidden = error instanceof Refusal && !error.pending;
      throw error;
    }
  });
}

/** A month on is just past the next renewal, if one is ahead. */
function monthAfter(/** @type {Date} */ now) {
  const renewal = new Date(subscription?.paidThrough ?? 0);
  return subscription?.status === "ACTIVE" && renewal > now ? renewal.getTime() + 60_000 : now.getTime() + 31 * DAY_MS;
}

/** @param {(now: Date) => number} after */
const moveClock = (after) => act("clock", async () => once("/sandbox/clock", { to: new Date(after(new Date(await sandboxTime()))) }));

$("day").onclick = () => moveClock((now) => now.getTime() + DAY_MS);
$("month").onclick = () => moveClock(monthAfter);
$("join").onclick = () => act("buyer", join);
$("manage").onclick = () => act("buyer", manage);
$("upgrade").onclick = () => act("buyer", offerUpgrade);
$("keep").onclick = () => ($("offer").hidden = true);
$("issuer").onchange = (event) => act("gateway", () => {
  const code = /** @type {HTMLInputElement} */ (event.target).value;
  return once(`${CONTROLS}/cards/${code ? "decline" : "accept"}`, { customerKey: sessionStorage.customerKey, code });
});
if (!cardGateway.simulated) {
  $("ledger").textContent = "A real gateway's ledger is in its own console.";
  $("held").textContent = "?";
}

history.replaceState(null, "", location.pathname);
for (;;) {
  try {
    await refresh();
    $("stopped").hidden = true;
    document.body.dataset.ready = "true";
  } catch {
    $("stopped").hidden = false;
  }
  await new Promise((resume) => setTimeout(resume, REFRESH_MS));
}
