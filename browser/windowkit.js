// What the gateways' modules share. Like hanbeon.js, all of them keep to ES2019.
//
// The hosted pages join these modules into one script. So each import takes one line, renames nothing, and
// each top-level name must be unique.

/**
 * What a gateway's module gives to the registry in gateways.js.
 * @template Window The `window` of prepare's answer.
 * @typedef {object} GatewayModule
 * @property {(window: Window) => import("./gateways.js").Method[]} methods What it can open. The first is the default.
 * @property {(window: Window, method: import("./gateways.js").Method, options: import("./gateways.js").WindowOptions) => Opening} plan
 *   Validates the options, also in the sandbox, so that a mistake does not first show with real keys.
 */

/**
 * @typedef {object} Opening
 * @property {() => Promise<void>} open
 * @property {string} [sandbox] The origin of the sandbox, if the window is to be simulated there.
 */

const SDK_TIMEOUT_MS = 10000;

/** @param {string} code @param {string} message For the buyer. */
export const windowError = (code, message) => Object.assign(new Error(message), { code });

/** @param {string} message For the developer. */
export const optionNotOfferedError = (message) => Object.assign(new TypeError(message), { code: "OPTION_NOT_OFFERED" });

export const buyerLeftError = () => windowError("USER_CANCEL", "결제를 취소하셨습니다.");

/**
 * Returns the sandbox's origin for the key of a simulated gateway, which the real SDK would refuse.
 * @param {string} clientKey @param {string} returnUrl
 */
export const sandboxOrigin = (clientKey, returnUrl) => (clientKey.includes("_hanbeon_sandbox") ? new URL(returnUrl).origin : undefined);

/**
 * Returns a function that loads a gateway's script, unless the page has it already. Concurrent calls share one
 * request. After a failure, the next call tries again.
 * @template SDK
 * @param {string} src
 * @param {() => SDK | undefined} find Returns the global that the script defines.
 * @returns {() => Promise<SDK>}
 */
export function sdkLoader(src, find) {
  /** @type {Promise<unknown> | undefined} */
  let request;
  return async () => {
    if (!find()) {
      request = request || requestSDK(src).then(() => (request = undefined));
      await request;
    }
    // A script can also load and define nothing, as when a content blocker has replaced it.
    const sdk = find();
    if (!sdk) throw windowError("SCRIPT_NOT_LOADED", "결제창을 불러오지 못했습니다. 연결을 확인하고 다시 시도해 주세요.");
    return sdk;
  };
}

/** Resolves when the script has loaded, has failed or has timed out. @param {string} src */
function requestSDK(src) {
  return new Promise((resolve) => {
    const script = document.createElement("script");
    const finish = () => {
      clearTimeout(timer);
      script.remove();
      resolve(undefined);
    };
    const timer = setTimeout(finish, SDK_TIMEOUT_MS);
    document.head.append(Object.assign(script, { src, onload: finish, onerror: finish }));
  });
}
