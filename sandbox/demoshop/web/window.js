// The simulated payment window of every gateway. It authenticates the buyer at the gateway's twin, and sends the
// buyer back as that gateway does: by a redirect, or by a form post.
import { catalog, gatewayNamed, once } from "./backend.js";
import { $, showError, won } from "./page.js";

const TOUR_PAUSE_MS = 2000;

const query = new URLSearchParams(location.hash.slice(1));
const method = query.get("method") ?? "card";
/** What the wallet can pay with, if the method is a wallet. */
const fundings = catalog.wallets[method];
const form = /** @type {HTMLFormElement} */ ($("form"));
const escrowBox = /** @type {HTMLInputElement} */ (form.elements.namedItem("escrow"));

/**
 * In place of an SDK call, the fragment has prepare's answer. The address of a redirect window has its own fields.
 * @returns {Promise<import("./types").PaymentWindow>}
 */
async function readFragment() {
  const field = (/** @type {string} */ name) => query.get(name) ?? "";
  if (query.has("prepared")) {
    const { gateway, amount, window: { request } } = JSON.parse(field("prepared"));
    return { gateway, amount, ...await once(`/shop/window/${gateway}`, request) };
  }
  return {
    gateway: field("gateway"), amount: Number(field("amount")), orderId: field("orderId"), orderName: field("orderName"),
    key: field("key"), approvalUrl: field("approvalUrl"), cancelUrl: field("cancelUrl"), failUrl: field("failUrl"),
  };
}

const opened = await readFragment().catch(() => undefined);
const gateway = gatewayNamed(opened?.gateway);

/** @param {string} address @param {Record<string, string>} fields */
function goBack(address, fields, fault = "", leaves = false) {
  const url = new URL(address);
  if (!/^https?:$/.test(url.protocol)) throw new Error("the return URL must be http or https");
  for (const [name, value] of Object.entries(fields)) url.searchParams.append(name, value);
  const confirm = { orderId: opened?.orderId, ...Object.fromEntries(url.searchParams) };
  parent.postMessage({ leftWindow: { url: url.href, confirm, fault, leaves } }, location.origin);
  if (leaves) return;
  if (!opened?.posts) return location.replace(url);
  const post = Object.assign(document.createElement("form"), { method: "POST", action: address });
  post.append(...Object.entries(fields).map(([name, value]) => Object.assign(document.createElement("input"), { type: "hidden", name, value })));
  document.body.append(post);
  post.submit();
}

/** @param {FormData} choice */
function meansOfPayment(choice) {
  if (fundings) return { method: "easy_pay", wallet: method === "easy_pay" ? undefined : method, funding: choice.get("funding") };
  return {
    method, installments: choice.has("installments") ? 3 : 0, cashReceipt: choice.has("cashReceipt"),
    escrow: escrowBox.checked, escrowProducts: opened?.escrowProducts,
  };
}

/** @param {import("./types").PaymentWindow} purchase */
async function pay({ gateway, orderId, amount, taxFreeAmount, key, approvalUrl, failUrl }) {
  const choice = new FormData(form);
  const fault = String(choice.get("fault"));
  const fields = await once(`/sandbox/${gateway}/authenticate`, { orderId, amount, taxFreeAmount, key, ...meansOfPayment(choice) });
  if (failUrl && fields.code) return goBack(failUrl, {}); // the payment has expired, or was left
  if (fault) await once(`/sandbox/${gateway}/faults`, { kind: fault, op: "approve", orderId });
  // A redirect window adds only its authorization to the shop's address.
  if (key) for (const name of ["orderId", "amount"]) delete fields[name];
  goBack(approvalUrl, fields, fault, choice.has("leave"));
}

/** @param {import("./types").PaymentWindow} purchase */
function offer(purchase) {
  $("purchase").textContent = `${purchase.orderName} · ${won(purchase.amount)}`;
  $("leaves").hidden = parent === window;
  $("months").hidden = method !== "card";
  $("receipt").hidden = method !== "transfer" && method !== "virtual_account";
  if (query.has("cashReceipt")) $("receipt").click();
  /** @type {HTMLInputElement} */ (form.elements.namedItem("cashReceipt")).checked = query.get("cashReceipt") === "true";
  // The buyer chooses escrow for a payment from a bank, unless the shop has insisted on it.
  escrowBox.checked = escrowBox.disabled = Boolean(purchase.escrow) || query.get("escrow") === "true";
  $("escrow").hidden = $("receipt").hidden && !escrowBox.checked;
  $("funding").hidden = !fundings;
  for (const input of $("funding").querySelectorAll("input")) if (!fundings?.includes(input.value)) input.parentElement?.remove();
  $("wallet").textContent = catalog.methods[method];

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    $("pay").toggleAttribute("disabled", true);
    $("error").textContent = "";
    pay(purchase).catch((error) => {
      showError("form", error);
      $("pay").toggleAttribute("disabled", false);
    });
  });
  // Back may bring this page out of the browser's cache, as it was left.
  addEventListener("pageshow", () => $("pay").toggleAttribute("disabled", false));
  $("quit").addEventListener("click", async () => {
    const { gateway, orderId, key } = purchase;
    // A payment that began before its window cannot be made once the buyer has left. The buyer leaves even if this fails.
    if (key) await once(`/sandbox/${gateway}/leave`, { orderId, key }).catch(() => {});
    goBack(purchase.cancelUrl, purchase.cancelFields ?? {});
  });

  if (query.has("tour")) {
    for (const choice of form.querySelectorAll("[value=crash], [name=leave]")) /** @type {HTMLInputElement} */ (choice).click();
    setTimeout(() => $("pay").click(), TOUR_PAUSE_MS);
  }
}

if (opened && gateway) {
  $("title").textContent = `${gateway.korean} 모의 결제창`;
  offer(opened);
} else {
  form.hidden = true;
  $("purchase").textContent = "결제 정보를 읽지 못했습니다. 상점에서 결제를 다시 시작해 주세요.";
}
$("pay").toggleAttribute("disabled", false); // until now, a press would only have reloaded the page
document.body.dataset.ready = "true";
