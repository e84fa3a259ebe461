// Opens the gateway's card window, once.
import { openCardWindow } from "../../../browser/gateways.js";
import { $ } from "../pagekit/display.js";
import { recallHome } from "./home.js";

/** @type {import("./page").WindowPage} */
const page = JSON.parse(document.scripts[0].text);

const goBack = () => location.replace(recallHome(page.subscriptionId) || page.returnUrl);

/** @param {"pending" | "failed"} result @param {string} title @param {string} message */
function showWindowState(result, title, message) {
  $("page").dataset.result = result;
  $("title").textContent = title;
  $("message").textContent = message;
  $("again").hidden = result !== "failed";
}

/** @param {import("../../../browser/hanbeon.js").CardWindow} cardWindow */
async function openOnce(cardWindow) {
  history.replaceState("opened", "");
  showWindowState("pending", "카드 등록창을 열고 있습니다", "");
  try {
    await openCardWindow(cardWindow);
  } catch (thrown) {
    const { code, message } = /** @type {{ code?: string, message: string }} */ (thrown);
    // With any other code, the gateway's SDK has reported what its redirect would: that the window failed or was closed.
    if (code && code !== "SCRIPT_NOT_LOADED") location.replace(`${page.returnUrl}?${new URLSearchParams({ code, message })}`);
    else showWindowState("failed", "카드 등록창을 열지 못했습니다", message);
  }
}

$("quit").addEventListener("click", goBack);
// Back from the gateway's window leads to this page. Opening the window again would trap the member there.
addEventListener("pageshow", (event) => event.persisted && goBack());

const cardWindow = page.window;
if (history.state === "opened") {
  goBack();
} else if (cardWindow) {
  $("again").addEventListener("click", () => openOnce(cardWindow));
  openOnce(cardWindow);
} else {
  location.replace(page.returnUrl);
}
