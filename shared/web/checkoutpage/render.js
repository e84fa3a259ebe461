// Writes the view to the page.
import { $, element, fill, fillFacts, link } from "../pagekit/display.js";

/** Apple Pay works only in a browser that has it, on a device that can use it. @param {import("./page").Button} button */
function worksHere({ method }) {
  if (method !== "applepay") return true;
  try {
    return /** @type {{ ApplePaySession: { canMakePayments(): boolean } }} */ (/** @type {unknown} */ (window)).ApplePaySession.canMakePayments();
  } catch (absent) {
    return false;
  }
}

/** @param {import("./page").Button} button @param {(button: import("./page").Button) => void} onTap */
function methodButton(button, onTap) {
  const made = Object.assign(element("button"), { type: "button", className: button.hint ? "method" : "wallet", onclick: () => onTap(button) });
  const label = element("span", button.label);
  if (button.hint) label.append(" ", element("small", button.hint));
  made.append(label);
  Object.assign(made.dataset, { method: button.method, escrow: String(!!button.escrow) });
  return made;
}

export const escrowBox = /** @type {HTMLInputElement} */ ($("escrow"));

/** With escrow chosen, a button that has no escrow is off, so that nobody pays without the escrow that they asked for. */
export function renderEscrowChoice() {
  for (const button of /** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("[data-method]"))) {
    button.disabled = escrowBox.checked && button.dataset.escrow !== "true";
  }
  if (!escrowBox.checked) $("email-field").hidden = true;
}

const emailInput = /** @type {HTMLInputElement} */ ($("email"));

/** The field is shown only once a gateway has asked for the address. */
export const typedEmail = () => ($("email-field").hidden ? "" : emailInput.value);

/** @param {string} why */
export function askForEmail(why) {
  $("email-field").hidden = false;
  $("email-hint").textContent = `${why} 주소를 입력한 뒤 결제 수단을 다시 선택해 주세요.`;
  emailInput.focus();
}

let shownButtons = "";

/** @param {import("./page").View} view @param {(button: import("./page").Button) => void} onTap */
export function renderView(view, onTap) {
  const buttons = (view.buttons || []).filter(worksHere);
  const open = view.state === "open";
  const deposit = view.state === "deposit";
  Object.assign($("page").dataset, { state: view.state, result: view.result, code: view.code || "" });
  document.title = [open ? "결제하기" : view.title, view.shop].filter(Boolean).join(" · ");

  $("order").hidden = view.state === "wrong_link";
  $("shop").textContent = view.shop || "";
  $("test").hidden = !view.test;
  $("name").textContent = view.orderName;
  $("amount").textContent = view.amount;
  fillFacts("order-facts", view.orderFacts);

  $("notice").hidden = open;
  $("title").textContent = open ? "" : view.title;
  $("title").setAttribute("aria-level", $("order").hidden ? "1" : "2");
  $("message").textContent = open ? "" : view.message;
  fillFacts("facts", view.facts || []);
  $("copy").hidden = $("closes").hidden = !deposit;
  $("copy").textContent = "계좌번호 복사";
  $("other").hidden = !deposit || buttons.length === 0;
  revealButtons(open);

  // Replacing the buttons would take the keyboard's focus away from the button that was pressed.
  if (JSON.stringify(buttons) !== shownButtons) {
    shownButtons = JSON.stringify(buttons);
    fill("wallets", buttons.filter(({ hint }) => !hint).map((button) => methodButton(button, onTap)));
    fill("methods", buttons.filter(({ hint }) => hint).map((button) => methodButton(button, onTap)));
  }
  const withEscrow = buttons.filter(({ escrow }) => escrow).map(({ label }) => label);
  // If escrow stops being available, only the buyer may give it up.
  $("escrow-choice").hidden = withEscrow.length === 0 && !escrowBox.checked;
  $("escrow-hint").textContent = withEscrow.length > 0
    ? `${withEscrow.join("·")} 전용입니다. 구매를 확정할 때까지 결제사가 대금을 보관합니다.`
    : "지금은 이용할 수 없습니다. 에스크로 없이 결제하시려면 선택을 해제해 주세요.";
  renderEscrowChoice();
  $("or").hidden = !$("wallets").firstChild || !$("methods").firstChild;
  $("choose-title").textContent = buttons.length > 0 ? "결제 수단을 선택해 주세요" : "이 주문은 Apple Pay로만 결제할 수 있습니다. iPhone이나 Mac의 Safari에서 열어 주세요.";
}

/** Shows the links to the shop, or hides them. @param {import("./page").View | undefined} view */
export function renderLinks(view) {
  const url = view && view.returnUrl;
  const open = !!view && view.state === "open";
  link("home", open ? url : undefined);
  link("back", open ? undefined : url);
}

/** @param {boolean} revealed */
export function revealButtons(revealed) {
  $("choose").hidden = !revealed;
  $("other").setAttribute("aria-expanded", String(revealed));
}

/** @param {import("./page").Alert | undefined} alert */
export function renderAlert(alert) {
  const { title = "", message = "", calm = false } = alert || {};
  // Rewriting unchanged text would make a screen reader repeat it.
  if ($("alert").textContent === title + message) return;
  $("alert").hidden = !title && !message;
  $("alert").dataset.calm = String(calm);
  $("alert-title").textContent = title;
  $("alert-message").textContent = message;
  if (!$("alert").hidden) $("alert").scrollIntoView({ block: "nearest" });
}

/** @param {import("./page").Button | undefined} tapped The button whose window is being opened. @param {string} progress */
export function renderBusy(tapped, progress) {
  for (const button of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-method]"))) {
    button.setAttribute("aria-disabled", String(!!tapped));
    button.dataset.busy = String(!!tapped && button.dataset.method === tapped.method);
  }
  escrowBox.disabled = !!tapped;
  $("progress").textContent = progress;
}

/** Copies with a selection, because the web views of messengers often refuse the Clipboard API. @param {string} number */
export function copyAccountNumber(number) {
  const value = [...$("facts").children].find(({ textContent }) => textContent === number);
  const selection = getSelection();
  if (!value || !selection) return;
  selection.selectAllChildren(value);
  $("copy").textContent = document.execCommand("copy") ? "복사했습니다" : "선택된 번호를 직접 복사해 주세요";
}
