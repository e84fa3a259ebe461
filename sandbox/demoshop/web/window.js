// The simulated payment window. It takes prepare's answer, and sends the buyer
// back as that gateway does: Toss by a redirect, NICEPAY by a form post.

const query = new URLSearchParams(location.hash.slice(1));
const { gateway, amount, window: { request } } = JSON.parse(query.get("prepared"));
const $ = (id) => document.getElementById(id);
const control = async (name, body) => (await fetch(`/sandbox/${gateway}/${name}`, { method: "POST", body: JSON.stringify(body) })).json();

function goBack(url, fields) {
  if (!/^https?:/.test(url)) throw new Error("the return URL must be http or https");
  if (gateway === "toss") return location.replace(`${url}?${new URLSearchParams(fields)}`);
  const form = Object.assign(document.createElement("form"), { method: "POST", action: url });
  form.append(...Object.entries(fields).map(([name, value]) => Object.assign(document.createElement("input"), { type: "hidden", name, value })));
  document.body.append(form);
  form.submit();
}

$("title").textContent = `${gateway === "toss" ? "토스페이먼츠" : "나이스페이"} 모의 결제창`;
$("purchase").textContent = `${request.orderName ?? request.goodsName} · ${amount.toLocaleString("ko-KR")}원`;

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  $("pay").disabled = true;
  const choice = new FormData($("form"));
  if (choice.get("fault")) await control("faults", { kind: choice.get("fault"), op: "approve", orderId: request.orderId });
  if (choice.get("leave")) parent.postMessage({ willLeave: true }, location.origin);
  const purchase = { orderId: request.orderId, amount, taxFreeAmount: request.taxFreeAmount ?? request.taxFreeAmt, method: query.get("method") ?? "card" };
  goBack(request.successUrl ?? request.returnUrl, await control("authenticate", purchase));
});

// A buyer's cancel carries no order id at Toss, and no tid or signature at NICEPAY.
$("quit").addEventListener("click", () => {
  const message = "결제를 취소하셨습니다.";
  if (gateway === "toss") goBack(request.failUrl, { code: "PAY_PROCESS_CANCELED", message });
  else goBack(request.returnUrl, { authResultCode: "I002", authResultMsg: message, orderId: request.orderId, amount, clientId: request.clientId });
});
document.body.dataset.ready = "true";
