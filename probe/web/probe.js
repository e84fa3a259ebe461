// The probe's page. It shows the one thing that the probe is waiting for, and opens the gateway's real payment
// window with the same code as a shop's page.
import { openCardWindow, openWindow } from "./gateways.js";

/**
 * @typedef {object} Task
 * @property {"pay" | "deposit" | "card" | "wait"} [kind]
 * @property {string} step
 * @property {string} title
 * @property {string} text
 * @property {string} [problem]
 * @property {boolean} [mayRefuse]
 * @property {Parameters<typeof openWindow>[0]} prepared
 * @property {Parameters<typeof openWindow>[1]} options
 * @property {Parameters<typeof openCardWindow>[0]} cardWindow
 */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {{ message?: string, code?: string }} error */
function complain({ code, message }) {
  element("problem").textContent = [code, message].filter(Boolean).join(": ") || "The window could not be opened.";
}

/** @param {Task} task */
function show(task) {
  const answer = async (/** @type {string} */ query) => location.assign(`answer/${task.step}?${query}`);
  const go = () => task.kind === "pay" ? openWindow(task.prepared, task.options) : task.kind === "card" ? openCardWindow(task.cardWindow) : answer("done");
  element("title").textContent = task.title;
  element("text").textContent = task.text;
  element("problem").textContent = task.problem ?? "";
  Object.assign(element("go"), {
    hidden: task.kind === "wait", textContent: task.kind === "deposit" ? "It is deposited" : "Open the gateway's window", onclick: () => go().catch(complain),
  });
  Object.assign(element("refused"), { hidden: !task.mayRefuse, onclick: () => answer("refused") });
  element("skip").onclick = () => answer("skip");
  element("actions").hidden = false;
  document.body.dataset.ready = "true";
}

async function awaitTask() {
  /** @type {Task | undefined} */
  const task = await fetch("task").then((response) => response.json()).catch(() => undefined);
  if (!task) {
    element("title").textContent = "The probe has ended. Its report is in your terminal.";
    element("text").hidden = element("actions").hidden = true;
    return;
  }
  if (task.kind) show(task);
  // Every other task ends with something that the person does, which loads this page again.
  if (!task.kind || task.kind === "wait") setTimeout(awaitTask, 300);
}

awaitTask();
