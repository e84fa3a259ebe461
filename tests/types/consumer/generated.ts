// A client that is generated from openapi.yaml alone. It is compiled strictly, and run against a sandbox.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { components, paths } from "./schema.js";

const { HANBEON_URL: baseUrl, HANBEON_API_KEY: apiKey, SIGNED_EVENT = "" } = process.env;
const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${apiKey}` } });

const { data: order } = await api.POST("/orders", { body: { reference: "cart-1", amount: 15000, orderName: "제주 감귤 3kg" } });
assert.ok(order);
assert.match(order.checkoutToken, /^ct_/);
const { data: prepared } = await api.POST("/payments/prepare", { body: { orderNo: order.orderNo } });
assert.ok(prepared?.gateway === "toss");
const { orderId } = prepared.window.request;
const authenticated = await fetch(`${baseUrl}/sandbox/toss/authenticate`, { method: "POST", body: JSON.stringify({ orderId, amount: prepared.window.amount.value }) });
const { data: paid } = await api.POST("/payments/confirm", { body: (await authenticated.json()) as components["schemas"]["Confirm"] });
assert.equal(paid?.status, "COMPLETED");
const { error } = await api.POST("/orders/{orderNo}/cancel", { params: { path: { orderNo: order.orderNo } } });
assert.equal(error && "code" in error && error.code, "order_paid");

function describe(event: components["schemas"]["Event"]): string {
  switch (event.type) {
    case "ping": return event.id.slice(0, 4);
    case "payment.completed": return event.data.orderStatus;
    case "card.registered": return event.data.card.cardId;
    case "subscription.renewed": return event.data.subscription.status;
    default: return event.type;
  }
}
const { data: page } = await api.GET("/orders/{orderNo}/events", { params: { path: { orderNo: order.orderNo } } });
assert.deepEqual([...(page?.events ?? []), JSON.parse(JSON.parse(SIGNED_EVENT).body)].map(describe), ["PAID", "evt_"]);
