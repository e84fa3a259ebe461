// The console works without this script. It only refreshes pages that await a result, and improves the forms.

const firstGap = 1000;
const longestGap = 15000;

/**
 * Polls for the page's digest, with backoff, and loads the page again when the digest changes.
 * @param {number} gap in milliseconds
 */
function follow(gap) {
  const main = document.querySelector("main");
  const address = main?.dataset.follow;
  if (!main || !address) return;
  setTimeout(async () => {
    try {
      const answer = await fetch(address);
      if (answer.redirected) return location.assign(address); // the session has expired
      if (answer.ok && (await answer.text()) !== main.dataset.digest) {
        // A reload keeps the scroll position. After a POST it could send the form again.
        return main.dataset.address ? location.replace(address) : location.reload();
      }
    } catch {
      // The network is down. The next poll may succeed.
    }
    follow(Math.min(gap * 1.2, longestGap));
  }, gap);
}
follow(firstGap);

// A refund can take half a minute. Mark a submitted form as busy, and block a second submit.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});

// The first click of a double click can open this page. The second must not press a button that nobody has read.
addEventListener("click", (event) => event.detail > 1 && event.preventDefault(), { capture: true, once: true });

// A browser cannot go back to the response to a POST. Put a URL in the history that shows the same page with
// a GET.
const address = document.querySelector("main")?.dataset.address;
if (address) history.replaceState(null, "", address);

// Pages are never cached, so Back would show an empty form. What was typed is therefore kept in the page's own entry of the
// tab's history. A URL would be logged, and sessionStorage can be read by a gateway's script on this origin.
const member = document.querySelector("footer b")?.textContent;
const fields = [...document.querySelectorAll("main form[method=post] :is(input, select)[name]:not([name=formToken])")]
  .filter((field) => field instanceof HTMLInputElement || field instanceof HTMLSelectElement);

/** @param {HTMLInputElement | HTMLSelectElement} field */
const isChoice = (field) => field.type === "radio" || field.type === "checkbox";

function keepDraft() {
  const filled = fields.filter((field) => !(field instanceof HTMLInputElement && isChoice(field)) || field.checked);
  history.replaceState({ member, draft: Object.fromEntries(filled.map((field) => [field.name, field.value])) }, "");
}

/** @param {Record<string, string>} draft */
function restoreDraft(draft) {
  // A box that must be ticked is a statement about the present, so it is ticked anew.
  for (const field of fields.filter((each) => each.type !== "hidden" && !(each.type === "checkbox" && each.required))) {
    if (field instanceof HTMLInputElement && isChoice(field)) field.checked = draft[field.name] === field.value;
    else field.value = draft[field.name] ?? field.value;
  }
}

if (fields.length > 0) {
  // The answer to a POST shows what was sent. A reload of that page gives the form, which must have it too.
  if (address) keepDraft();
  else if (history.state?.member === member) restoreDraft(history.state.draft);
  for (const type of ["change", "submit"]) document.querySelector("main")?.addEventListener(type, keepDraft);
}

// The back/forward cache can restore a page with an order's old state, so reload it.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Typing an amount selects the partial refund.
document.querySelector("#amount")?.addEventListener("input", () => {
  const part = document.querySelector("#part");
  if (part instanceof HTMLInputElement) part.checked = true;
});

// The button that copies a link is hidden without this script.
const copy = document.querySelector("#copy");
const url = document.querySelector("#url");
if (copy instanceof HTMLButtonElement && url instanceof HTMLInputElement) {
  copy.hidden = false;
  copy.addEventListener("click", async () => {
    url.select();
    await navigator.clipboard.writeText(url.value);
    copy.textContent = copy.dataset.copied ?? "";
  });
}

document.body.dataset.ready = "true";
export {};
