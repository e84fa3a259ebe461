// Carries a payment window's own explanation to the hosted checkout. The text stays in this tab and out of the
// address, so that nobody can make a link that shows their own words on the checkout.
//
// An app's web view may have no sessionStorage. The checkout then shows only the server's wording.

/** @param {string} pgOrderId @param {string} code @param {string} reason */
export function rememberReason(pgOrderId, code, reason) {
  try {
    sessionStorage.setItem(`${pgOrderId} ${code}`, reason);
  } catch (unavailable) {
    // recallReason finds nothing
  }
}

/** @param {string} pgOrderId @param {string} code */
export function recallReason(pgOrderId, code) {
  try {
    return sessionStorage.getItem(`${pgOrderId} ${code}`) || "";
  } catch (unavailable) {
    return "";
  }
}
