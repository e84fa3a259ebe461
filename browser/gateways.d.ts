import type { CardWindow, Prepared } from "./hanbeon.js";

export type Method = "card" | "easy_pay" | "transfer" | "virtual_account" | "phone";

export interface WindowOptions {
  /** "card" if left out. With Toss's widget keys the buyer chooses, among the methods that the widget is set up for. */
  method?: Method;
  /** Whose a virtual account is said to be. NICEPAY needs it for one. */
  shopName?: string;
  /** Further fields for the request of each gateway's SDK, such as `{ toss: { customerName } }`. */
  toss?: Record<string, unknown>;
  nicepay?: Record<string, unknown>;
}

/**
 * Opens the window of the gateway that was prepared, or the sandbox's simulated one.
 * The buyer leaves the page from there. It rejects if the window cannot open, or if
 * the gateway's SDK reports that the buyer closed it. Nothing has been charged then.
 */
export function openWindow(prepared: Prepared, options?: WindowOptions): Promise<void>;

/** Likewise, for the `window` that createCard answered with. */
export function openCardWindow(window: CardWindow, options?: Pick<WindowOptions, "toss">): Promise<void>;
