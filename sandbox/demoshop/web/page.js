// Small helpers for writing to the page. All text goes in as text.
import { explain } from "./words.js";

export const $ = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const won = (/** @type {number} */ amount) => `${amount.toLocaleString("ko-KR")}원`;
export const clock = (/** @type {string} */ time) => new Date(time).toLocaleTimeString("en-GB");

/** @param {string} tag @param {string} textContent */
export const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

/** The English beside a Korean text. */
export const gloss = (/** @type {string} */ text, tag = "small") => Object.assign(element(tag, text), { lang: "en" });

/** @typedef {[left: string, right: string, className?: string]} Row */

/** @param {string} id @param {Row[]} rows */
export function fill(id, rows) {
  $(id).replaceChildren(...rows.map(([left, right, className]) => {
    const row = document.createElement("li");
    row.append(element("span", left), element("span", right, className));
    return row;
  }));
}

export function clearErrors() {
  for (const error of document.querySelectorAll(".card .error, #clock .error")) error.textContent = "";
}

/** @param {string} id The element that contains the place for errors. @param {unknown} error */
export function showError(id, error) {
  console.warn(error);
  /** @type {Element} */ ($(id).querySelector(".error")).textContent = explain(/** @type {Error} */ (error));
}

/**
 * Runs one action of a card. Its buttons are off meanwhile, and its error shows there until the next action.
 * @param {string} cardId @param {() => Promise<unknown>} action
 */
export async function act(cardId, action) {
  const buttons = [...$(cardId).querySelectorAll("button:not(#leave)")];
  if ($(cardId).ariaBusy === "true") return;
  const setBusy = (/** @type {boolean} */ busy) => {
    $(cardId).ariaBusy = String(busy);
    for (const button of buttons) button.toggleAttribute("disabled", busy);
  };
  clearErrors();
  setBusy(true);
  try {
    await action();
  } catch (error) {
    showError(cardId, error);
  } finally {
    setBusy(false);
  }
}
