// The simulated window for saving a card. It takes the `window` that POST /cards answered with.
import { once } from "./backend.js";
import { $ } from "./page.js";

/** @type {import("./hanbeon.js").CardWindow} */
const { customerKey, request } = JSON.parse(decodeURIComponent(location.hash.slice(1)));
const form = /** @type {HTMLFormElement} */ ($("form"));

/** @param {string} url @param {Record<string, string>} fields */
function goBack(url, fields) {
  if (!/^https?:/.test(url)) throw new Error("the return URL must be http or https");
  location.replace(`${url}?${new URLSearchParams(fields)}`);
}

async function register() {
  const kind = new FormData(form).get("fault");
  const fields = await once("/sandbox/toss/cards/authorize", { customerKey });
  if (kind) await once("/sandbox/toss/faults", { kind, op: "issue", ...(kind === "decline" && { code: "INVALID_STOPPED_CARD" }) });
  goBack(request.successUrl, fields);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  $("pay").toggleAttribute("disabled", true);
  register().catch((error) => {
    $("error").textContent = error.message;
    $("pay").toggleAttribute("disabled", false);
  });
});
$("quit").addEventListener("click", () => goBack(request.failUrl, { code: "PAY_PROCESS_CANCELED", message: "등록을 취소하셨습니다." }));
document.body.dataset.ready = "true";
