// Keeps the whole page in step with the order that was last created here.
import { offerActions } from "./actions.js";
import { Refusal } from "./backend.js";
import { readBooks, showBooks } from "./books.js";
import { buyerIsPaying, readNotice, showBuyer } from "./buyer.js";
import { chosen } from "./choices.js";
import { $ } from "./page.js";
import { tell } from "./story.js";
import { forget, visit } from "./visit.js";

const REFRESH_MS = 300;

let shown = "";

async function refresh() {
  const { orderNo, code } = visit;
  if (!orderNo) return;
  const books = await readBooks(orderNo);
  const notice = await readNotice(books.order);
  const state = JSON.stringify([books, notice, visit, buyerIsPaying(), chosen("page")]);
  if (orderNo !== visit.orderNo || code !== visit.code || state === shown) return;
  shown = state;
  showBooks(books);
  showBuyer(books.order, notice);
  offerActions(books);
  tell(books, buyerIsPaying());
}

if (sessionStorage.getItem("restarted")) $("story").prepend("The sandbox was started again, so that order is gone. ");
sessionStorage.removeItem("restarted");

document.body.dataset.ready = "true";
for (;;) {
  const { orderNo } = visit;
  try {
    await refresh();
    $("stopped").hidden = true;
  } catch (error) {
    // A sandbox that was started again has none of the earlier one's orders.
    const gone = error instanceof Refusal && error.status === 404;
    if (gone && orderNo === visit.orderNo) {
      forget();
      sessionStorage.setItem("restarted", "yes");
      location.replace("/");
    }
    $("stopped").hidden = gone;
  }
  await new Promise((resume) => setTimeout(resume, REFRESH_MS));
}
