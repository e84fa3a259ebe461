// Opens the window of the method that the buyer tapped, at the first gateway that works.
import { openWindow } from "../../../browser/gateways.js";
import { rememberReason } from "../pagekit/reason.js";
import { askForEmail, typedEmail } from "./render.js";

/**
 * The tap that has no answer yet, and the last window, are kept in the history entry and its address. So a reload
 * or Back finds them again.
 * @returns {import("./page").LastWindow}
 */
export function lastWindow() {
  const query = new URLSearchParams(location.search);
  return { attempt: query.get("attempt") || "", code: query.get("code") || "" };
}

/** Records a window, which also ends the tap that had no answer. @param {string} attempt @param {string} code */
function noteWindow(attempt, code) {
  history.replaceState(null, "", `?${new URLSearchParams(code ? { attempt, code } : { attempt })}`);
}

/** A tap that got no answer may have opened an attempt. The next tap has the same id, and so gets that attempt. */
function tapId() {
  if (!history.state || !history.state.tapId) history.replaceState({ tapId: crypto.getRandomValues(new Uint32Array(4)).join("-") }, "");
  return history.state.tapId;
}

/**
 * @param {import("./page").Choice} choice
 * @param {import("./page").View} view The view that the buyer tapped on.
 * @param {(body: object) => Promise<import("./page").Tapped>} send
 * @param {() => void} onNextGateway
 * @returns {Promise<import("./page").TapEnd>}
 */
export async function tap(choice, view, send, onNextGateway) {
  const before = lastWindow();
  /** The gateways that have failed during this tap. @type {string[]} */
  const skip = [];
  for (;;) {
    /** @type {import("./page").Tapped} */
    let answer;
    try {
      answer = await send({ ...choice, tapId: tapId(), skip, abandon: view.account && view.account.pgOrderId, ...before });
    } catch (thrown) {
      return /** @type {{ pending?: boolean }} */ (thrown).pending ? "no answer" : "refused";
    }
    const end = answer.prepared && (await openPrepared(answer.prepared, choice, view));
    if (end) return end;
    const failed = answer.prepared ? answer.prepared.gateway : answer.failed;
    if (!failed) return "no gateway";
    skip.push(failed);
    onNextGateway();
  }
}

/**
 * Returns nothing if the gateway's script did not load.
 * @param {import("../../../browser/hanbeon.js").Prepared} prepared
 * @param {import("./page").Choice} choice
 * @param {import("./page").View} view
 * @returns {Promise<import("./page").TapEnd | undefined>}
 */
async function openPrepared(prepared, choice, view) {
  const unanswered = { state: history.state, url: location.href };
  noteWindow(prepared.pgOrderId, "");
  try {
    // A bank shows this name as the holder of a virtual account, so it must not be empty.
    const shopName = view.shop || view.orderName;
    await openWindow(prepared, { ...choice, buyerEmail: typedEmail(), shopName, appScheme: view.appScheme, depositHours: view.depositHours });
    return "leaving";
  } catch (thrown) {
    const { code = "WINDOW_FAILED", message } = /** @type {{ code?: string, message: string }} */ (thrown);
    if (code === "SCRIPT_NOT_LOADED" || code === "METHOD_NOT_OFFERED") return undefined;
    if (code === "BAD_BUYER_EMAIL") {
      // No window has opened, so the next tap keeps this tap's id, and gets the same attempt.
      history.replaceState(unanswered.state, "", unanswered.url);
      askForEmail(message);
      return "closed";
    }
    // A TypeError's message is for a programmer.
    if (code !== "USER_CANCEL" && !(thrown instanceof TypeError)) rememberReason(prepared.pgOrderId, code, message);
    noteWindow(prepared.pgOrderId, code);
    return "closed";
  }
}
