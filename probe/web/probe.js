// The probe's page. It shows the one thing that the probe is waiting for, and
// opens the gateway's real payment window.

/**
 * @typedef {typeof import("@tosspayments/tosspayments-sdk")} TossModule
 * @typedef {import("@tosspayments/tosspayments-sdk").TossPaymentsSDK} TossSDK
 * @typedef {{ orderId: string, orderName: string, successUrl: string, failUrl: string }} TossRequest
 * @typedef {{ clientKey: string, amount: { currency: "KRW", value: number }, request: TossRequest }} PaymentWindow
 * @typedef {{ clientKey: string, customerKey: string, request: { method: "CARD", successUrl: string, failUrl: string } }} CardWindow
 * @typedef {{ kind?: "pay" | "deposit" | "card", step: string, gateway: string, title: string, text: string,
 *   problem?: string, byAccount?: boolean, window: PaymentWindow, cardWindow: CardWindow }} Task
 * @typedef {{ TossPayments: ((clientKey: string) => TossSDK) & { ANONYMOUS: TossModule["ANONYMOUS"] },
 *   AUTHNICE: { requestPay(request: object): void } }} SDKs
 */

const sdks = /** @type {SDKs} */ (/** @type {unknown} */ (window));

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {{ message?: string }} error */
function complain(error) {
  element("problem").textContent = error.message ?? "The window could not be opened.";
}

/** @param {string} src */
function load(src) {
  return new Promise((onload, fail) => {
    const onerror = () => fail(new Error(`${src} could not be loaded. Check the connection, and reload.`));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

/**
 * Loads the gateway's script, and returns the function that opens its window.
 * @param {Task} task
 * @returns {Promise<() => Promise<unknown>>}
 */
async function prepareWindow({ gateway, byAccount, window: { clientKey, amount, request } }) {
  if (gateway === "nicepay") {
    await load("https://pay.nicepay.co.kr/v1/js/");
    const method = byAccount ? { method: "vbank", vbankHolder: "hanbeon" } : { method: "card" };
    const fnError = (/** @type {{ errorMsg: string }} */ { errorMsg }) => complain({ message: errorMsg });
    return async () => sdks.AUTHNICE.requestPay({ ...request, ...method, fnError });
  }
  await load("https://js.tosspayments.com/v2/standard");
  const toss = sdks.TossPayments(clientKey);
  const buyer = { customerKey: sdks.TossPayments.ANONYMOUS };
  if (clientKey.includes("_gck_")) {
    const widgets = toss.widgets(buyer);
    await widgets.setAmount(amount);
    await widgets.renderPaymentMethods({ selector: "#methods" });
    return () => widgets.requestPayment(request);
  }
  const payment = toss.payment(buyer);
  return () => byAccount
    ? payment.requestPayment({ ...request, amount, method: "VIRTUAL_ACCOUNT", customerName: "hanbeon" })
    : payment.requestPayment({ ...request, amount, method: "CARD" });
}

/** @param {Task} task */
async function prepareCardWindow({ cardWindow: { clientKey, customerKey, request } }) {
  await load("https://js.tosspayments.com/v2/standard");
  return () => sdks.TossPayments(clientKey).payment({ customerKey }).requestBillingAuth(request);
}

/** @param {Task} task */
async function show(task) {
  const answer = (/** @type {string} */ query) => location.assign(`answer/${task.step}?${query}`);
  element("title").textContent = task.title;
  element("text").textContent = task.text;
  element("problem").textContent = task.problem ?? "";
  element("skip").onclick = () => answer("skip");
  element("go").textContent = task.kind === "deposit" ? "It is deposited" : "Open the gateway's window";
  element("actions").hidden = false;
  const go = task.kind === "pay" ? await prepareWindow(task) : task.kind === "card" ? await prepareCardWindow(task) : async () => answer("done");
  element("go").onclick = () => go().catch(complain);
  document.body.dataset.ready = "true";
}

async function awaitTask() {
  /** @type {Task | undefined} */
  const task = await fetch("task").then((response) => response.json()).catch(() => undefined);
  if (!task) element("title").textContent = "The probe has ended. Its report is in your terminal.";
  else if (task.kind) await show(task).catch(complain);
  else setTimeout(awaitTask, 300);
}

awaitTask();
