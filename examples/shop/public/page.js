const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} path @param {object} [body] */
async function api(path, body) {
  const response = await fetch(`/api${path}`, body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.message), { code: answer.code });
  return answer;
}

/** @param {() => Promise<unknown>} action */
const showingErrors = (action) => () => action().catch((error) => {
  element("message").textContent = error.code === "not_found" ? "가입한 멤버십이 없습니다." : error.message;
});

// The result in the URL only picks a message. What was paid comes from the backend.
const result = new URLSearchParams(location.search).get("result");
const MESSAGES = new Map([
  ["paid", "결제해 주셔서 감사합니다."], ["joined", "가입해 주셔서 감사합니다."], ["waiting", "입금을 기다리고 있습니다."],
  ["pending", "결과를 확인하고 있습니다. 다시 결제하지 마세요."], ["failed", "완료되지 않았습니다. 다시 시도해 주세요."],
]);
element("message").textContent = MESSAGES.get(result ?? "") ?? "";
// The cart stays until it is paid, so that another try is for the same order.
if (result === "paid") sessionStorage.removeItem("cartId");
history.replaceState(null, "", "/");

/** Each button asks the backend for one of hanbeon's pages, and goes there. @param {string} id @param {string} path */
function leadsTo(id, path, body = () => ({})) {
  const button = element(id);
  button.onclick = showingErrors(async () => {
    // The answer to a second click could arrive after Back, and would leave this page again.
    button.toggleAttribute("disabled", true);
    const { url } = await api(path, body()).finally(() => button.toggleAttribute("disabled", false));
    location.assign(url);
  });
}

for (const product of ["tangerines", "tea"]) leadsTo(product, "/checkout", () => ({ product, cartId: (sessionStorage.cartId ??= crypto.randomUUID()) }));
leadsTo("join", "/club/join");
leadsTo("manage", "/club/manage");

/**
 * @typedef {{ orderNo: string, name: string, status: string, paid: boolean, parcels: number }} Order
 * @param {{ orders: Order[], entitled: boolean }} me
 */
function show({ orders, entitled }) {
  element("membership").textContent = entitled ? "클럽 혜택을 이용할 수 있습니다." : "";
  element("join").hidden = entitled;
  element("orders").replaceChildren(...orders.map((order) => {
    const row = Object.assign(document.createElement("li"), { textContent: `${order.name} · ${order.status}${order.parcels ? " · 발송됨" : ""} ` });
    const onclick = showingErrors(() => api(`/orders/${order.orderNo}/refund`, {}));
    if (order.paid) row.append(Object.assign(document.createElement("button"), { textContent: "반품", onclick }));
    return row;
  }));
}

for (let shown = ""; ; await new Promise((resume) => setTimeout(resume, 1000))) {
  const me = await api("/me").catch(() => undefined);
  if (me && JSON.stringify(me) !== shown) show(me);
  shown = JSON.stringify(me);
  document.body.dataset.ready = "true";
}
