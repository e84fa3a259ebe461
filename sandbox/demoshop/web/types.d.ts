import type { components } from "./openapi.js";

export type Gateway = components["schemas"]["Gateway"];
export type Order = components["schemas"]["Order"];
export type Attempt = components["schemas"]["Attempt"];

/** What the sandbox has. See catalog.go. */
export interface Catalog {
  gateways: ListedGateway[];
  methods: Record<string, string>;
  wallets: Record<string, string[] | undefined>;
}

export interface ListedGateway {
  name: Gateway;
  korean: string;
  english: string;
  simulated: boolean;
  methods: components["schemas"]["PaymentMethod"][];
  savesCards: boolean;
  sendsWebhooks: boolean;
  netCancelsLostReplies: boolean;
}

/** What the simulated window shows, and how it sends the buyer back. See fakepg.Window. */
export interface PaymentWindow {
  gateway: string;
  amount: number;
  orderId: string;
  orderName: string;
  taxFreeAmount?: number;
  /** The payment's key, at a gateway where the payment began before the window opened. */
  key?: string;
  escrow?: boolean;
  escrowProducts?: number;
  approvalUrl: string;
  cancelUrl: string;
  failUrl?: string;
  cancelFields?: Record<string, string>;
  posts?: boolean;
}

/** What a simulated gateway knows of an order. */
export interface Ledger {
  net: number;
  entries: { kind: string; amount: number; at: string; orderId: string }[];
  calls: { op: string }[];
}

/** Our record and the gateways' ledgers at one moment. */
export interface Books {
  order: Order;
  events: { type: string; timestamp: string }[];
  ledgers: Ledger[];
  recorded: number;
  /** Unknown once a real gateway has had a part in the order. */
  held?: number;
}

/** What the page must still know after a reload. */
export interface Visit {
  orderNo?: string;
  token?: string;
  checkoutUrl?: string;
  /** The fault that the buyer chose in the window of an attempt. */
  fault?: { pgOrderId: string; kind: string };
  /** The code with which the buyer last came back to the shop. */
  code?: string;
  /** The page that the frame shows again after a reload: the hosted checkout, or the return page. */
  tab?: string;
  /** True from when the buyer leaves a payment window until they can open another. */
  leftWindow?: boolean;
  /** A refund keeps its id until it has a final answer. */
  refund?: { refundId: string; amount: number; sent?: boolean };
}

/** What the frame tells the shop's page. */
export interface FrameMessage {
  /** The buyer has authenticated or cancelled, and is being sent back to `url`. `confirm` is what that page would send. */
  leftWindow?: { url: string; confirm: Record<string, string>; fault: string; leaves: boolean };
  /** The query with which the buyer reached the order's returnUrl. */
  reachedShop?: string;
}

export type Subscription = components["schemas"]["Subscription"];
export type SubscriptionEvent = components["schemas"]["SubscriptionEvent"];
export type PlanPreview = components["schemas"]["PlanPreview"];
