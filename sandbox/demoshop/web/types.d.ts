import type { AttemptStatus, Details, OrderStatus, VirtualAccount } from "./hanbeon.js";
import type { components } from "./openapi.js";

export type Gateway = components["schemas"]["Gateway"];

/** What the sandbox has. See catalog.go. */
export interface Catalog {
  gateways: { name: Gateway; korean: string; english: string; simulated: boolean; methods: string[] }[];
  /** The Korean name of each way to pay. */
  methods: Record<string, string>;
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
  approvalUrl: string;
  cancelUrl: string;
  failUrl?: string;
  cancelFields?: Record<string, string>;
  posts?: boolean;
}

/** The parts of docs/openapi.yaml's Attempt and Order that the demo reads. */
export interface Attempt {
  pgOrderId: string;
  status: AttemptStatus;
  gateway: Gateway;
  paymentKey?: string;
  details?: Details;
  virtualAccount?: VirtualAccount;
  closing?: boolean;
  gatewayMessage?: string;
  nextLookAt?: string;
  reversal?: { amount: number; owedAmount: number };
}

export interface Order {
  orderNo: string;
  orderName: string;
  status: OrderStatus;
  amount: number;
  refundedAmount: number;
  attempts: Attempt[];
  refunds: { refundId: string; status: "IN_PROGRESS" | "COMPLETED" | "FAILED"; source: string; amount: number }[];
  entries: { kind: string; amount: number; pgOrderId: string; via: "gateway" | "manual" }[];
  cases: { detail: string; closedAt?: string }[];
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
  /** The buyer's latest attempt, the fault that they chose for it, and the code that they came back with. */
  attempt?: { pgOrderId: string; fault?: string; code?: string };
  /** The return page's address while the buyer is on it. */
  returnPage?: string;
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
