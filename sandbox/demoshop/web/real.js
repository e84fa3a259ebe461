// Opens a gateway's real payment window, for a sandbox that was given test keys.

function load(src) {
  return new Promise((onload, fail) => {
    const onerror = () => fail(new Error(`결제창을 불러오지 못했습니다: ${src}`));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

export async function openRealWindow({ gateway, window: { clientKey, amount, request } }, method, container) {
  const byAccount = method === "virtual_account";
  if (gateway === "nicepay") {
    await load("https://pay.nicepay.co.kr/v1/js/");
    const how = byAccount ? { method: "vbank", vbankHolder: "한번상점" } : { method: "card" };
    return AUTHNICE.requestPay({ ...request, ...how, fnError: ({ errorMsg }) => alert(errorMsg) });
  }

  await load("https://js.tosspayments.com/v2/standard");
  const [toss, buyer] = [TossPayments(clientKey), { customerKey: TossPayments.ANONYMOUS }];
  if (!clientKey.includes("_gck_")) {
    return toss.payment(buyer).requestPayment({ ...request, amount, method: byAccount ? "VIRTUAL_ACCOUNT" : "CARD" });
  }
  const widgets = toss.widgets(buyer);
  const methods = Object.assign(document.createElement("div"), { id: "methods" });
  const pay = Object.assign(document.createElement("button"), { type: "button", className: "primary", textContent: "결제하기" });
  pay.onclick = () => widgets.requestPayment(request).catch((error) => alert(error.message));
  container.replaceChildren(methods, pay);
  await widgets.setAmount(amount);
  await widgets.renderPaymentMethods({ selector: "#methods" });
}
