// The buyer's side of the demo shop.
import { checkout } from "./hanbeon.js";
import { $, backend, watch } from "./books.js";
import { openRealWindow } from "./real.js";

const simulated = await (await fetch("/shop/simulated")).json();
const RESULTS = {
  paid: "결제가 완료되었습니다.",
  waiting: "가상계좌가 발급되었습니다.",
  failed: "결제가 완료되지 않았습니다.",
  pending: "결제 결과를 확인하고 있습니다. 다시 결제하지 마세요.",
};

// The order outlives this page, since a real payment window navigates away.
let order = JSON.parse(sessionStorage.getItem("order"));
let buyerWillLeave = false;

function showStore(notice = "") {
  $("store").hidden = false;
  $("screen").hidden = $("leave").hidden = true;
  $("screen").src = "about:blank";
  $("notice").textContent = notice;
}

const leave = () => showStore("구매자가 창을 닫았습니다.");

function showResult(search) {
  const query = new URLSearchParams(search);
  const why = query.get("code") ? `\n(${query.get("code")})` : "";
  showStore(Object.hasOwn(RESULTS, query.get("result")) ? RESULTS[query.get("result")] + why : "");
}

function follow() {
  watch(order.orderNo, simulated, (record) => {
    $("again").hidden = !["OPEN", "WAITING_FOR_DEPOSIT"].includes(record.status);
    if (buyerWillLeave && record.status === "PROCESSING") {
      buyerWillLeave = false;
      leave();
    }
  });
}

async function buy(again) {
  const choice = new FormData($("store"));
  if (!again) {
    order = await backend("/orders", {
      reference: `demo-${crypto.randomUUID()}`,
      amount: Number(choice.get("item")),
      orderName: document.querySelector("[name=item]:checked").dataset.name,
      returnUrl: `${location.origin}/shop/done.html`,
    });
    sessionStorage.setItem("order", JSON.stringify(order));
    follow();
  }
  const prepared = await checkout({ url: location.origin, token: order.checkoutToken })
    .prepare({ orderNo: order.orderNo, gateway: choice.get("gateway"), abandonDeposit: true });
  $("notice").textContent = "";
  buyerWillLeave = false;
  if (!simulated[prepared.gateway]) return openRealWindow(prepared, choice.get("method"), $("widget"));

  const query = new URLSearchParams({ method: choice.get("method"), prepared: JSON.stringify(prepared) });
  $("screen").src = `/shop/window.html#${query}`;
  $("store").hidden = true;
  $("screen").hidden = $("leave").hidden = false;
}

$("store").addEventListener("submit", async (event) => {
  event.preventDefault();
  $("buy").disabled = $("again").disabled = true;
  await buy(event.submitter === $("again")).catch((error) => showStore(error.message));
  $("buy").disabled = $("again").disabled = false;
});
$("leave").addEventListener("click", leave);
addEventListener("message", ({ origin, data }) => {
  if (origin !== location.origin) return;
  if (data.willLeave) buyerWillLeave = true;
  if (data.search) showResult(data.search);
});

if (order) follow();
showResult(location.search);
document.body.dataset.ready = "true";
