// A small shop on hanbeon: it sells fruit and a monthly club. The defaults suit the sandbox.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { PGlite } from "@electric-sql/pglite";
import express from "express";
import { connect, HanbeonError, isOrderEvent, isSubscriptionEvent, verifyEvent } from "hanbeon/server";

const {
  HANBEON_URL = "http://127.0.0.1:8080", HANBEON_API_KEY = "sandbox-api-key",
  HANBEON_EVENTS_SECRET = "whsec_aGFuYmVvbi1zYW5kYm94LWV2ZW50cy1zZWNyZXQ=", PORT = "3000", DATA = "data",
} = process.env;
const here = (/** @type {string} */ name) => fileURLToPath(new URL(name, import.meta.url));

// Only the backend knows the prices.
const PRODUCTS = new Map([["tangerines", { orderName: "제주 감귤 3kg", amount: 15000 }], ["tea", { orderName: "녹차 선물 상자", amount: 36000 }]]);
const CLUB = /** @type {const} */ ({ product: "club", orderName: "감귤 클럽", amount: 9900, interval: "month" });

// A buyer is waiting, and an event must be answered in 10 seconds. Either can ask again.
const hanbeon = connect({ url: HANBEON_URL, apiKey: HANBEON_API_KEY, patienceMs: 8000 });
const db = new PGlite(DATA);
await db.exec(readFileSync(here("schema.sql"), "utf8"));
const app = express();
let origin = "";

// ---- Events. They can come twice and out of order, so only a higher sequence counts.

app.post("/hanbeon-events", express.raw({ type: "*/*", limit: "128kb" }), async (req, res) => {
  let event;
  try {
    event = verifyEvent({ secret: HANBEON_EVENTS_SECRET, body: req.body, headers: req.headers });
  } catch {
    return res.sendStatus(400);
  }
  if (isOrderEvent(event)) await onOrder(event.data);
  if (isSubscriptionEvent(event)) await onSubscription(event.data.subscription);
  res.sendStatus(204);
});

/** @param {import("hanbeon/server").Schemas["EventData"]} order */
function onOrder({ orderNo, orderStatus, paid, sequence }) {
  return db.transaction(async (tx) => {
    await tx.sql`UPDATE orders SET status = ${orderStatus}, paid = ${paid}, sequence = ${sequence} WHERE order_no = ${orderNo} AND sequence < ${sequence}`;
    const first = await tx.sql`UPDATE orders SET shipped = true WHERE order_no = ${orderNo} AND paid AND NOT shipped`;
    if (first.affectedRows) await tx.sql`INSERT INTO parcels (order_no) VALUES (${orderNo})`;
  });
}

/**
 * A member who has joined again has two subscriptions, and each counts its own sequence. So each gets its own row.
 * @param {import("hanbeon/server").Subscription} subscription
 */
function onSubscription({ subscriptionId, customerId, product, entitled, sequence }) {
  return db.sql`INSERT INTO subscriptions VALUES (${subscriptionId}, ${customerId}, ${product}, ${entitled}, ${sequence})
    ON CONFLICT (subscription_id) DO UPDATE SET product = ${product}, entitled = ${entitled}, sequence = ${sequence} WHERE subscriptions.sequence < ${sequence}`;
}

// ---- The buyer's page, and its calls.

app.use(express.static(here("public")));

// This stands in for your own sign-in.
app.use("/api", express.json(), (req, res, next) => {
  res.locals.member = /\bmember=([\w-]{1,64})/.exec(req.headers.cookie ?? "")?.[1] ?? randomUUID();
  res.cookie("member", res.locals.member, { httpOnly: true, sameSite: "lax" });
  next();
});

app.get("/api/me", async (_, res) => {
  const { member } = res.locals;
  const orders = await db.sql`SELECT order_no AS "orderNo", name, amount, status, paid,
    (SELECT count(*) FROM parcels WHERE parcels.order_no = orders.order_no) AS parcels FROM orders WHERE member = ${member} ORDER BY order_no DESC`;
  const access = await one(db.sql`SELECT 1 FROM subscriptions WHERE member = ${member} AND product = ${CLUB.product} AND entitled`);
  res.json({ orders: orders.rows, entitled: Boolean(access) });
});

app.post("/api/checkout", async (req, res) => {
  const { member } = res.locals;
  const { product, cartId } = req.body ?? {};
  const terms = PRODUCTS.get(product);
  if (!terms || typeof cartId !== "string") return res.status(400).json({ message: "상품을 선택해 주세요." });
  // One cart is one order, however often it is checked out. If that order is already paid, its page says so.
  const { orderNo, checkoutUrl } = await hanbeon.createOrder({ reference: `${member}/${cartId}/${product}`, customerId: member, returnUrl: origin, ...terms });
  await db.sql`INSERT INTO orders (order_no, member, name, amount) VALUES (${orderNo}, ${member}, ${terms.orderName}, ${terms.amount}) ON CONFLICT DO NOTHING`;
  res.json({ url: checkoutUrl });
});

app.post("/api/orders/:orderNo/refund", async (req, res) => {
  const order = await one(db.sql`SELECT * FROM orders WHERE order_no = ${req.params.orderNo} AND member = ${res.locals.member}`);
  if (!order) return res.status(404).json({ message: "주문을 찾을 수 없습니다." });
  // An order is returned once, so a fixed id makes a second click harmless.
  await hanbeon.refund(order.order_no, { refundId: "return", amount: order.amount, reason: "반품" });
  res.json({});
});

const memberLink = (/** @type {string} */ customerId) => hanbeon.createProductLink({ customerId, product: CLUB.product, returnUrl: origin, allowPause: true });

app.post("/api/club/join", async (_, res) => {
  const { member } = res.locals;
  const { url } = await hanbeon.createSubscription({ customerId: member, returnUrl: origin, ...CLUB }).catch((error) => {
    if (error.code === "already_subscribed") return memberLink(member);
    throw error;
  });
  res.json({ url });
});

app.post("/api/club/manage", async (_, res) => res.json(await memberLink(res.locals.member)));

/** @type {import("express").ErrorRequestHandler} */
const explain = (error, _req, res, next) => {
  if (!(error instanceof HanbeonError)) return next(error);
  console.error(error.code, error.message);
  if (error.pending) res.status(503).json({ message: "결과를 확인하고 있습니다. 잠시 후 다시 눌러 주세요." });
  else res.status(409).json({ code: error.code, message: error.gatewayMessage ?? "요청을 처리할 수 없습니다." });
};
app.use(explain);

/** @param {Promise<{ rows: any[] }>} query */
async function one(query) {
  return (await query).rows[0];
}

const server = app.listen(Number(PORT), "127.0.0.1", (error) => {
  if (error) throw error;
  origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  console.log(origin);
});
