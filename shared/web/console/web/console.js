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
