import type { NicePayOptions, TossCardOptions, TossOptions } from "./options.js";
import type { CardWindow, Method, Prepared } from "./hanbeon.js";

export type { Method, NicePayOptions, TossCardOptions, TossOptions };

/** A cash receipt (현금영수증) that the gateway issues with the payment. */
export interface WindowReceipt {
  /** "personal" is 소득공제, and "business" is 지출증빙. */
  type: "personal" | "business";
  /** A mobile number or a business number, as the buyer typed it. NICEPAY needs it. Toss takes none, and its window asks the buyer. */
  number?: string;
}

export interface WindowOptions {
  /**
   * If left out, it is the `method` that was given to prepare, or else a card.
   *
   * A wallet's name opens that wallet directly. If the prepared gateway does not offer the method, openWindow rejects
   * with METHOD_NOT_OFFERED: prepare with that `method` and `gateway: "auto"` instead.
   *
   * With a Toss widget key (gck), every method opens the same window, where the buyer chooses among the methods that
   * the widget is set up for. So a wallet cannot be named there.
   */
  method?: Method;
  /** Whose a virtual account is said to be. NICEPAY needs it for one, and gets its first 40 bytes. */
  shopName?: string;
  /**
   * How many hours the gateway keeps a virtual account open, from 1 to 2160. Give no more than the order's
   * `depositWithinSeconds`, so that the gateway does not promise the buyer a later deadline than hanbeon keeps.
   * Other methods ignore it. So does Toss's widget, whose request has no such field.
   */
  depositHours?: number;
  /** In the web view of your own app, its scheme, such as "myshop://". A card's or a wallet's app returns to it. */
  appScheme?: string;
  /**
   * Asks for escrow (에스크로). With a method other than transfer or virtual_account, openWindow rejects with OPTION_NOT_OFFERED.
   * A gateway may approve the payment without escrow if you have no contract for it, so read the order's `escrow` afterwards.
   */
  escrow?: boolean;
  /** The buyer's e-mail address, for NICEPAY. Without it, a transfer in escrow there rejects with BAD_BUYER_EMAIL. It is not sent to Toss. */
  buyerEmail?: string;
  /** Only for the same two methods. With a Toss widget key, only for virtual_account. */
  cashReceipt?: WindowReceipt;
  /** Further fields for the request of each gateway's SDK, such as `{ toss: { customerName } }`. */
  toss?: TossOptions;
  nicepay?: NicePayOptions;
}

/** What openWindow and openCardWindow reject with. A mistake in the call is a TypeError, whose message is for you. */
export interface WindowError extends Error {
  /** Any other code is the gateway's own. After SCRIPT_NOT_LOADED, a later call requests the script again. */
  code?: "USER_CANCEL" | "SCRIPT_NOT_LOADED" | "METHOD_NOT_OFFERED" | "OPTION_NOT_OFFERED" | "BAD_RECEIPT_NUMBER" | "BAD_BUYER_EMAIL" | "WINDOW_FAILED" | (string & {});
  /** In Korean, for the buyer. */
  message: string;
  /** NICEPAY's text for the developer. */
  detail?: string;
}

/**
 * Opens the window of the gateway that was prepared, or the sandbox's simulated one. It never opens a popup.
 * The buyer leaves the page from there. It rejects with a {@link WindowError} if the window cannot open, or if
 * the gateway's SDK reports that the buyer closed it. Nothing has been charged then.
 */
export function openWindow(prepared: Prepared, options?: WindowOptions): Promise<void>;

/** Likewise, for the `window` that createCard answered with. */
export function openCardWindow(window: CardWindow, options?: { toss?: TossCardOptions }): Promise<void>;
