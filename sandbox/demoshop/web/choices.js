// The store's form. Its gateways and their ways to pay are those that the sandbox has.
import { catalog, gatewayNamed } from "./backend.js";
import { $, element, gloss } from "./page.js";
import { means } from "./words.js";

export const store = /** @type {HTMLFormElement} */ ($("store"));

export const chosen = (/** @type {string} */ name) => String(new FormData(store).get(name));
export const chosenGateway = () => gatewayNamed(chosen("gateway")) ?? catalog.gateways[0];
export const chosenMethod = () => /** @type {import("./hanbeon.js").Method} */ (chosen("method"));

/**
 * Replaces a fieldset's radio buttons. The earlier choice stays if it is still on offer.
 * @param {string} id @param {string} name @param {[value: string, korean: string, english: string][]} options
 */
function offer(id, name, options) {
  const checked = options.find(([value]) => value === chosen(name)) ?? options[0];
  for (const label of $(id).querySelectorAll("label")) label.remove();
  for (const option of options) {
    const [value, korean, english] = option;
    const label = element("label", "", "choice");
    const text = element("span", `${korean} `);
    text.append(gloss(english));
    label.append(Object.assign(document.createElement("input"), { type: "radio", name, value, checked: option === checked }), text);
    $(id).append(label);
  }
}

const inEnglish = (/** @type {string} */ method) => (catalog.wallets[method] && method !== "easy_pay" ? "wallet" : means(method));
const offerMethods = () => offer("methods", "method", chosenGateway().methods.map((method) => [method, catalog.methods[method], inEnglish(method)]));

offer("gateways", "gateway", catalog.gateways.map(({ name, korean, english }) => [name, korean, english]));
offerMethods();
$("gateways").addEventListener("change", offerMethods);
