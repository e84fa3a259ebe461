// The simulated window for saving a card. It takes the `window` that POST /cards answered with.
import { cardGateway, once } from "./backend.js";
import { $, showError } from "./page.js";

/** @type {import("./hanbeon.js").CardWindow} */
const { customerKey, request } = JSON.parse(decodeURIComponent(location.hash.slice(1)));
const form = /** @type {HTMLFormElement} */ ($("form"));

/** @type {Record<string, object | undefined>} */
const FAULTS = {
  decline: { kind: "decline", op: "issue", code: "INVALID_STOPPED_CARD" },
  lost_reply: { kind: "lost_reply", op: "issue" },
  crash: { kind: "crash", op: "issue" },
  over_limit: { kind: "decline", op: "charge", code: "REJECT_CARD_PAYMENT" },
};

/** @param {string} url @param {Record<string, string>} fields */
function goBack(url, fields) {
  if (!/^https?:/.test(url)) throw new Error("the return URL must be http or https");
  location.replace(`${url}?${new URLSearchParams(fields)}`);
}

async function register() {
  const choice = String(new FormData(form).get("fault"));
  const fault = FAULTS[choice];
  const fields = await once(`/sandbox/${cardGateway.name}/cards/authorize`, { customerKey });
  if (fault) await once(`/sandbox/${cardGateway.name}/faults`, fault);
  // The demo shop plays this card's issuer. A real shop never learns the customerKey of a hosted join.
  if (choice !== "decline") sessionStorage.setItem("customerKey", customerKey);
  goBack(request.successUrl, fields);
}

$("title").prepend(`${cardGateway.korean} `);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  $("pay").toggleAttribute("disabled", true);
  register().catch((error) => {
    showError("form", error);
    $("pay").toggleAttribute("disabled", false);
  });
});
$("quit").addEventListener("click", () => goBack(request.failUrl, { code: "PAY_PROCESS_CANCELED", message: "등록을 취소하셨습니다." }));
$("pay").toggleAttribute("disabled", false); // until now, a press would only have reloaded the page
document.body.dataset.ready = "true";
