// Our record and the gateway's ledger, side by side.
import { catalog, gatewayNamed, once } from "./backend.js";
import { $, clock, fill, won } from "./page.js";
import { badge, calls, means, movement } from "./words.js";

/**
 * The two books cannot be read at one instant, so a difference counts only if a second reading has it too.
 * @param {string} orderNo
 */
export async function readBooks(orderNo) {
  const books = await readOnce(orderNo);
  return books.held === books.recorded ? books : readOnce(orderNo);
}

/** @param {string} orderNo @returns {Promise<import("./types").Books>} */
async function readOnce(orderNo) {
  const gateways = catalog.gateways.filter((gateway) => gateway.simulated);
  /** @type {[import("./types").Order, Pick<import("./types").Books, "events">]} */
  const [order, { events }] = await Promise.all([once(`/shop/backend/orders/${orderNo}`), once(`/shop/backend/orders/${orderNo}/events`)]);
  /** @type {import("./types").Ledger[]} */
  const ledgers = await Promise.all(gateways.map(({ name }) => once(`/sandbox/${name}/ledger?orderNo=${orderNo}`)));
  return {
    order, events, ledgers,
    recorded: order.entries.reduce((sum, entry) => sum + (entry.via === "gateway" ? entry.amount : 0), 0),
    held: order.attempts.every((a) => gatewayNamed(a.gateway)?.simulated) ? ledgers.reduce((sum, ledger) => sum + ledger.net, 0) : undefined,
  };
}

/** @param {import("./types").Attempt} attempt @param {number} index @returns {import("./page.js").Row} */
function attemptRow({ gateway, status, details, gatewayMessage }, index) {
  const { kind, easyPayProvider, issuer, cardAmount, walletAmount, pointAmount } = details ?? {};
  const split = Object.entries({ card: cardAmount, money: walletAmount, points: pointAmount }).flatMap(([part, sum]) => (sum ? `${part} ${won(sum)}` : []));
  const about = [gatewayNamed(gateway)?.english, easyPayProvider ?? (kind && means(kind)), issuer, split.join(" + "), gatewayMessage];
  return [[`Attempt ${index + 1}`, ...about].filter(Boolean).join(" · "), ...badge(status)];
}

/** @param {import("./types").Order["refunds"][number]} refund @returns {import("./page.js").Row} */
function refundRow({ amount, source, status }) {
  return [`Refund ${won(amount)} · ${{ api: "by the shop", gateway: "in the gateway's console", manual: "by hand" }[source]}`, ...badge(status)];
}

/** @param {import("./types").Order} order */
function cashRows({ cashReceipt, escrow }) {
  /** @type {import("./page.js").Row[]} */
  const rows = [];
  if (cashReceipt) rows.push([`Cash receipt ${won(cashReceipt.amount)} · by ${cashReceipt.issuedBy}`, ...badge(`RECEIPT_${cashReceipt.status}`)]);
  if (escrow) rows.push([escrow.deliveryRegisteredAt ? "Escrow · delivery registered" : "Escrow", ...badge(`ESCROW_${escrow.status}`)]);
  return rows;
}

/** @param {import("./types").Books} books */
export function showBooks({ order, events, ledgers, recorded, held }) {
  $("recorded").textContent = won(recorded);
  $("held").textContent = held === undefined ? "?" : won(held);
  const [verdict, className] = held === undefined ? ["?", ""] : held === recorded ? ["agree", "good"] : ["differ", "wait"];
  Object.assign($("verdict"), { textContent: verdict, className });

  const [status, look] = badge(order.status);
  Object.assign($("status"), { hidden: false, textContent: status, className: look }).dataset.status = order.status;
  $("order").textContent = order.orderNo;
  fill("attempts", [...order.attempts.map(attemptRow), ...order.refunds.map(refundRow), ...cashRows(order)]);
  fill("events", events.map((event) => [event.type, clock(event.timestamp)]));

  $("ledger").textContent = held === undefined ? "A real gateway's ledger is in its own console." : "What really happened to the money.";
  const entries = ledgers.flatMap((ledger) => ledger.entries).sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  fill("entries", entries.map((e) => [`${clock(e.at)} · ${movement(e.kind)}`, (e.amount > 0 ? "+" : "") + won(e.amount)]));
  const ops = ledgers.flatMap((ledger) => ledger.calls.map((call) => call.op));
  fill("calls", [...new Set(ops)].map((op) => [calls(op), String(ops.filter((each) => each === op).length)]));
}
