import type { Method } from "../../../browser/gateways.js";
import type { Notice, Prepared } from "../../../browser/hanbeon.js";

/** The Page of checkoutpage.go. */
export interface Page {
  orderNo?: string;
  token?: string;
  view?: View;
}

/** The View of view.go. The script makes the view of a wrong link itself. */
export interface View extends Omit<Notice, "facts"> {
  state: "open" | "deposit" | "notice" | "wrong_link";
  facts: Notice["facts"] | null;
  calm?: boolean;
  remarks?: string;
  shop?: string;
  test?: boolean;
  orderName: string;
  amount: string;
  orderFacts: Notice["facts"];
  buttons?: Button[];
  escrowChosen?: boolean;
  appScheme?: string;
  depositHours?: number;
  account?: { pgOrderId: string; number: string };
}

export interface Button {
  method: Method;
  label: string;
  hint?: string;
  escrow?: boolean;
}

/** What the buyer has tapped. */
export interface Choice {
  method: Method;
  escrow: boolean;
}

/** The text above the buttons. */
export interface Alert {
  title: string;
  message: string;
  calm?: boolean;
}

/** The attempt whose window this tab last opened, and the code that the window ended with. */
export interface LastWindow {
  attempt: string;
  code: string;
}

/** The answer to a tap. With neither field, no gateway is left for the method. */
export interface Tapped {
  prepared?: Prepared;
  failed?: string;
}

/** How a tap ended. "refused" means that the order is no longer as the page shows it. */
export type TapEnd = "leaving" | "closed" | "no gateway" | "no answer" | "refused";
