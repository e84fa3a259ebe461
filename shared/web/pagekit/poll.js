// Polls the server with backoff, and at once whenever the page may be out of date.

const FIRST_GAP_MS = 700;
const LONGEST_GAP_MS = 5000;
// A page whose order can still be paid elsewhere awaits nothing, so it asks less often.
const FIRST_FOLLOW_GAP_MS = 2000;
const LONGEST_FOLLOW_GAP_MS = 30000;

/**
 * @template {{ final: boolean, payable?: boolean }} Answer
 * @param {() => Promise<Answer>} request Sends one request, with no retries.
 * @param {(answer: Answer) => void} onAnswer
 * @param {(problem: "offline" | "wrong link") => void} onProblem
 */
export function poller(request, onAnswer, onProblem) {
  let gapMs = FIRST_GAP_MS;
  let followGapMs = FIRST_FOLLOW_GAP_MS;
  let timer = 0;
  let asked = 0;

  /** Drops the planned request, and the answer of a request that is under way. */
  function stop() {
    clearTimeout(timer);
    return ++asked;
  }

  function later() {
    clearTimeout(timer);
    timer = setTimeout(ask, gapMs);
    gapMs = Math.min(gapMs * 1.3, LONGEST_GAP_MS);
  }

  /** Plans the next request, if one is needed. @param {Answer | undefined} answer The latest answer, if there is any. */
  function after(answer) {
    if (!answer || !answer.final) return later();
    if (!answer.payable) return;
    clearTimeout(timer);
    timer = setTimeout(() => document.hidden || ask(), followGapMs); // a hidden page asks once it is visible again
    followGapMs = Math.min(followGapMs * 1.5, LONGEST_FOLLOW_GAP_MS);
  }

  async function ask() {
    const mine = stop();
    try {
      const answer = await request();
      if (mine !== asked) return; // a newer request has replaced this one
      after(answer);
      onAnswer(answer);
    } catch (thrown) {
      const { pending } = /** @type {{ pending?: boolean }} */ (thrown);
      if (mine !== asked) return;
      if (pending) later();
      onProblem(pending ? "offline" : "wrong link");
    }
  }

  function now() {
    gapMs = FIRST_GAP_MS;
    followGapMs = FIRST_FOLLOW_GAP_MS;
    ask();
  }

  // Even a final answer can become outdated, through another tab or the shop.
  addEventListener("online", now);
  addEventListener("offline", now);
  addEventListener("pageshow", (event) => event.persisted && now());
  document.addEventListener("visibilitychange", () => document.hidden || now());
  document.addEventListener("ask", now);
  return { now, later, after, stop };
}
