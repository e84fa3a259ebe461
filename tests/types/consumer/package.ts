// A shop's use of the packed npm package. It is compiled strictly, and run against a sandbox.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { checkout, HanbeonError as PageError, openWindow, type Prepared } from "hanbeon";
import { connect, type Event, HanbeonError, isCardEvent, isOrderEvent, isSubscriptionEvent, type Schemas, verifyEvent } from "hanbeon/server";

const { HANBEON_URL: url = "", HANBEON_API_KEY: apiKey, EVENTS_SECRET: secret, SIGNED_EVENT = "", OPERATIONS = "" } = process.env;
const hanbeon = connect({ url, apiKey: `${apiKey}\n` });
const sandbox = (path: string, body: object): Promise<any> => fetch(`${url}/sandbox/toss/${path}`, { method: "POST", body: JSON.stringify(body) }).then((r) => r.json());

// The types that pages copy are written by hand, so they must take what the API's own describe.
type Fits<Api extends Page, Page> = [Api, Page];
export type AllFit = [
  Fits<Schemas["Prepared"], Prepared>, Fits<Schemas["Confirmed"], import("hanbeon").Confirmed>, Fits<Schemas["Payment"], import("hanbeon").Payment>,
  Fits<Schemas["Notice"], import("hanbeon").Notice>, Fits<Schemas["Card"], import("hanbeon").Card>, Fits<Schemas["CardWindow"], import("hanbeon").CardWindow>,
];

const order = await hanbeon.createOrder({ reference: "장바구니 1&2", amount: 15000, orderName: "제주 감귤 3kg" });
const prepared = await hanbeon.prepare({ orderNo: order.orderNo, gateway: "toss" });
await sandbox("faults", { kind: "lost_request", op: "approve" });
const retries: (string | undefined)[] = [];
const paid = await checkout({ url, token: order.checkoutToken, onRetry: ({ code }) => retries.push(code) })
  .confirm(await sandbox("authenticate", { orderId: prepared.window.request.orderId, amount: prepared.window.amount.value }));
assert.deepEqual([paid.status, retries], ["COMPLETED", ["outcome_unknown"]]);
await hanbeon.refund(order.orderNo, { refundId: "r1", amount: 5000, reason: "파손" });
assert.equal((await hanbeon.listOrders({ reference: order.reference, from: new Date(0), cursor: null })).orders[0].refundedAmount, 5000);

await assert.rejects(hanbeon.cancelOrder(order.orderNo), (e) => e instanceof HanbeonError && e instanceof PageError && e.code === "order_paid" && !e.pending);
await assert.rejects(hanbeon.listOrders({ customerId: undefined }), /customerId is undefined/);
await assert.rejects(hanbeon.getOrder(""), /missing/);
// @ts-expect-error An order needs its amount.
await assert.rejects(hanbeon.createOrder({ reference: "cart", orderName: "감귤" }), /amount/);
// @ts-expect-error It takes the whole answer.
await assert.rejects(openWindow(prepared.window), /whole answer/);
assert.throws(() => connect({ url: "api.example", apiKey }), /url/);
assert.throws(() => connect({ url, apiKey: undefined }), /apiKey/);

const signed: { body: string; headers: Record<string, string> } = JSON.parse(SIGNED_EVENT);
for (const event of [verifyEvent({ secret, ...signed }), verifyEvent({ secret, body: Buffer.from(signed.body), headers: new Headers(signed.headers) })]) {
  assert.deepEqual([event.type, isOrderEvent(event), isCardEvent(event), isSubscriptionEvent(event)], ["ping", false, false, false]);
}
assert.throws(() => verifyEvent({ secret, ...signed, body: `${signed.body} ` }), /signature/);
assert.throws(() => verifyEvent({ secret: apiKey, ...signed }), /events secret/);
assert.throws(() => verifyEvent({ secret, ...signed, body: JSON.parse(signed.body) }), /not parsed JSON/);
const events: Event[] = (await hanbeon.listEvents()).events;
assert.deepEqual(events.filter(isOrderEvent).map(({ data }) => data.paid), [true, true]);

const byHand = { refundId: "반품 1/2", operator: "kim", reason: "송금" };
await assert.rejects(hanbeon.refund(order.orderNo, { ...byHand, amount: 1000, manual: true, expectedRefundedAmount: 0 }), { code: "refunded_meanwhile" });
await hanbeon.refund(order.orderNo, { ...byHand, amount: 1000, manual: true, expectedRefundedAmount: 5000 });
assert.equal((await hanbeon.takeBackRefund(order.orderNo, byHand)).refundedAmount, 5000);
const firstPage = await hanbeon.getOrderEvents(order.orderNo, { limit: 3 });
const lastPage = await hanbeon.getOrderEvents(order.orderNo, { cursor: firstPage.nextCursor });
assert.deepEqual(lastPage.events.map(({ type }) => type), ["refund.taken_back"]);

const plan = { amount: 9900, orderName: "감귤 클럽", interval: "month" } as const;
const joining = { ...plan, customerId: "member-1", product: "club", returnUrl: "https://shop.example/club" };
const join = await hanbeon.createSubscription(joining);
assert.deepEqual([new URL(join.url).origin, join.status, join.entitled], [url, "PENDING", false]);
assert.ok((await hanbeon.createProductLink({ customerId: "member-1", product: "club" })).url.includes(join.subscriptionId));
// @ts-expect-error A hosted join has no cardId.
await assert.rejects(hanbeon.createSubscription({ ...joining, reference: "join-2", cardId: "card_0" }), /hosted join/);
// @ts-expect-error A hosted join needs its product.
await assert.rejects(hanbeon.createSubscription({ ...plan, reference: "join-2", customerId: "member-1", returnUrl: joining.returnUrl }), /product/);

const { cardId } = await hanbeon.importCard({ reference: "old-1", customerId: "member-2", billingKey: "old-key", customerKey: "old-customer" });
// @ts-expect-error A trial on a saved card takes startsAt.
await assert.rejects(hanbeon.createSubscription({ ...plan, reference: "old-1", cardId, ...{ trialDays: 7 } }), /trialDays/);
const { createdAt } = join;
const imported = await hanbeon.createSubscription({ ...plan, reference: "old-1", cardId, paidThrough: new Date(Date.parse(createdAt) + 86_400_000) });
// @ts-expect-error Only a hosted join has a url.
assert.throws(() => imported.url.length, TypeError);
const upgrade = { changeId: "plus", when: "now", amount: 19900 } as const;
const preview = await hanbeon.previewPlan(imported.subscriptionId, upgrade);
assert.equal(preview.charge + preview.credit, 19900);
// @ts-expect-error A change now needs consentedAt.
await assert.rejects(hanbeon.changePlan(imported.subscriptionId, upgrade), /consentedAt/);
const { priceChange } = await hanbeon.changePlan(imported.subscriptionId, { changeId: "light", when: "period_end", amount: 4900 });
assert.equal(priceChange && Date.parse(priceChange.startsAt), Date.parse(imported.startsAt));
const paused = await hanbeon.pauseSubscription(imported.subscriptionId);
assert.deepEqual([paused.pausesAt, paused.priceChange?.startsAt], [imported.paidThrough, imported.paidThrough]);

// A program that was written for a saved card alone compiles as it did.
export const onSavedCard = (terms: Schemas["CreateSubscription"]) => hanbeon.createSubscription({ ...terms, cardId: terms.cardId.trim() });
export const withParameters = (terms: Parameters<typeof hanbeon.createSubscription>[0]) => hanbeon.createSubscription(terms);

// Each operation has a call of its name, which goes to its route, and again after a 503.
const seen: string[] = [];
const server = createServer((req, res) => {
  const request = `${req.method} ${req.url}`;
  res.writeHead(seen.includes(request) ? 200 : 503).end("{}");
  seen.push(request);
});
await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
const calls: any = connect({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, apiKey });
const operations: Record<string, string> = JSON.parse(OPERATIONS);
assert.deepEqual(Object.keys(calls).sort(), Object.keys(operations).sort());
await Promise.all(Object.entries(operations).map(([id, route]) => calls[id](...(route.match(/{\w+}/g) ?? []).map(() => "a/b"), {})));
const routes = Object.values(operations).map((route) => route.replace(/{\w+}/g, "a%2Fb"));
assert.deepEqual(seen.sort(), [...routes, ...routes].sort());
const stopped = connect({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, apiKey, patienceMs: 0 });
server.closeAllConnections();
server.close();
await assert.rejects(stopped.doctor(), { pending: true, message: /127.0.0.1:\d+ did not answer/ });
