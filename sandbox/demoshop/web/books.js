// Our record and the gateway's ledger, side by side and live.

export const $ = (id) => document.getElementById(id);

async function call(path, body) {
  const response = await fetch(path, body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail ?? answer.message), { status: response.status });
  return answer;
}

export const backend = (path, body) => call(`/shop/backend${path}`, body);

const won = (amount) => `${amount.toLocaleString("ko-KR")}원`;
const clock = (time) => new Date(time).toLocaleTimeString("en-GB");
const span = (textContent, className = "") => Object.assign(document.createElement("span"), { textContent, className });

function tone(status) {
  if (["PAID", "COMPLETED", "PARTIALLY_REFUNDED", "REFUNDED", "RETURNED"].includes(status)) return "badge good";
  if (["PROCESSING", "IN_PROGRESS", "NET_CANCELING", "WAITING_FOR_DEPOSIT", "PENDING"].includes(status)) return "badge wait";
  return ["FAILED", "NET_CANCELED"].includes(status) ? "badge bad" : "badge";
}

function fill(id, rows) {
  $(id).replaceChildren(...rows.map(([left, right, className]) => {
    const row = document.createElement("li");
    row.append(span(left), span(right, className));
    return row;
  }));
}

function showRecord(order, events, recorded) {
  $("recorded").textContent = won(recorded);
  Object.assign($("status"), { hidden: false, textContent: order.status, className: tone(order.status) });
  $("order").textContent = order.orderNo;
  const withStatus = (text, status) => [text, status, tone(status)];
  fill("attempts", [
    ...order.attempts.flatMap((a, i) => [
      withStatus(`Attempt ${i + 1} · ${a.gateway}`, a.status),
      ...(a.virtualAccount && a.status === "WAITING_FOR_DEPOSIT" ? [[a.virtualAccount.bank, a.virtualAccount.accountNumber]] : []),
      ...(a.reversal?.amount ? [withStatus(`↳ ${won(a.reversal.amount)} found`, a.reversal.status)] : []),
    ]),
    ...order.refunds.map((r) => withStatus(`Refund ${won(r.amount)} · ${r.source}`, r.status)),
  ]);
  fill("events", events.map((event) => [event.type, clock(event.timestamp)]));
}

function showLedger(ledgers, held, complete) {
  $("held").textContent = complete ? won(held) : "?";
  $("ledger").textContent = complete ? "What really happened to the money." : "A real gateway's ledger is in its own console.";
  const entries = ledgers.flatMap((ledger) => ledger.entries).sort((a, b) => new Date(a.at) - new Date(b.at));
  fill("entries", entries.map((e) => [`${clock(e.at)} · ${e.kind.replace("_", " ")}`, (e.amount > 0 ? "+" : "") + won(e.amount)]));
  const calls = Object.groupBy(ledgers.flatMap((ledger) => ledger.calls), (call) => call.op);
  fill("calls", Object.entries(calls).map(([op, made]) => [`${op} calls`, made.length]));
}

function offerActions(order, simulated) {
  const paid = ["PAID", "PARTIALLY_REFUNDED"].includes(order.status);
  const active = order.attempts.find((a) => ["COMPLETED", "WAITING_FOR_DEPOSIT"].includes(a.status));
  const left = order.amount - order.refundedAmount;
  const offer = (id, possible, act) => Object.assign($(id), {
    hidden: !possible,
    onclick: () => act().catch((error) => ($("notice").textContent = error.message)),
  });
  const atGateway = (id, possible, more) =>
    offer(id, possible && simulated[active.gateway], () => call(`/sandbox/${active.gateway}/${id}`, { paymentKey: active.paymentKey, ...more }));

  // The id comes from what is on screen, so a double click refunds once.
  const refund = { refundId: `demo-${order.refunds.length + 1}`, amount: Math.min(5000, left), reason: "고객 요청" };
  const refundAccount = active?.virtualAccount && { bank: active.virtualAccount.bankCode, accountNumber: "1002-000-000000", holderName: "예금주" };
  offer("refund", paid, () => backend(`/orders/${order.orderNo}/refunds`, { ...refund, refundAccount })).textContent = `Refund ${won(refund.amount)}`;
  offer("cancel", ["OPEN", "WAITING_FOR_DEPOSIT"].includes(order.status), () => backend(`/orders/${order.orderNo}/cancel`, {}));
  atGateway("deposit", order.status === "WAITING_FOR_DEPOSIT");
  atGateway("reverse-deposit", order.status === "PAID" && active.virtualAccount);
  atGateway("console-refund", paid, { amount: 1000 });
}

let watched;

/** Keeps both books on screen until another order is watched. */
export async function watch(orderNo, simulated, onRecord) {
  watched = orderNo;
  for (let shown; watched === orderNo; await new Promise((resume) => setTimeout(resume, 300))) {
    let order, events, ledgers;
    try {
      [order, { events }, ...ledgers] = await Promise.all([
        backend(`/orders/${orderNo}`),
        backend(`/orders/${orderNo}/events`),
        ...Object.keys(simulated).filter((name) => simulated[name]).map((name) => call(`/sandbox/${name}/ledger?orderNo=${orderNo}`)),
      ]);
    } catch (error) {
      if (error.status === 404) return; // the sandbox was restarted
      continue;
    }
    const state = JSON.stringify([order, events, ledgers]);
    if (watched !== orderNo || state === shown) continue;
    shown = state;

    const recorded = order.attempts.some((a) => a.status === "COMPLETED") ? order.amount - order.refundedAmount : 0;
    const held = ledgers.reduce((sum, ledger) => sum + ledger.net, 0);
    const complete = order.attempts.every((a) => simulated[a.gateway]);
    showRecord(order, events, recorded);
    showLedger(ledgers, held, complete);
    offerActions(order, simulated);

    let verdict = ["good", "The books agree."];
    if (order.status === "PROCESSING") verdict = ["wait", "The outcome is unknown. hanbeon is settling it."];
    else if (!complete) verdict = ["", "Compare with the gateway's console."];
    else if (recorded !== held) verdict = ["wait", "The books differ. A webhook or the next look-up will mend that."];
    [$("verdict").className, $("verdict").textContent] = verdict;
    onRecord(order);
  }
}
