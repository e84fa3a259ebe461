export type AttemptStatus =
  | "READY" | "IN_PROGRESS" | "COMPLETED" | "FAILED" | "NET_CANCELING" | "NET_CANCELED" | "WAITING_FOR_DEPOSIT";

export type OrderStatus =
  | "OPEN" | "PROCESSING" | "WAITING_FOR_DEPOSIT" | "PAID" | "PARTIALLY_REFUNDED" | "REFUNDED" | "CANCELED" | "EXPIRED";

export interface TossAmount {
  currency: "KRW";
  value: number;
}

export interface TossWindow {
  clientKey: string;
  amount: TossAmount;
  /** For the widget as it is. For the payment window, add `method` and `amount`. */
  request: { orderId: string; orderName: string; successUrl: string; failUrl: string; taxFreeAmount?: number };
}

export interface NicePayWindow {
  clientKey: string;
  amount: number;
  /** For AUTHNICE.requestPay. Add `method` and `fnError`. */
  request: { clientId: string; orderId: string; amount: number; goodsName: string; returnUrl: string; taxFreeAmt?: number };
}

/** A window that is a page of the gateway's. `app` is for the web view of a shop's own app. */
export interface RedirectWindow {
  redirect: { desktop: string; mobile: string; app?: string };
}

/**
 * A way to pay. With "easy_pay" the buyer chooses the wallet, in the gateway's list of its wallets. Neither Toss nor
 * NICEPAY has such a list without cards in it. For a button that opens one wallet, give that wallet's name.
 */
export type Method =
  | "card" | "kakaopay" | "naverpay" | "tosspay" | "payco" | "samsungpay" | "applepay" | "easy_pay" | "transfer" | "virtual_account" | "phone";

export type Prepared = { pgOrderId: string; attemptNumber: number; amount: number; orderName: string; method?: Method } & (
  | { gateway: "toss"; window: TossWindow }
  | { gateway: "nicepay"; window: NicePayWindow }
  | { gateway: "kakaopay"; window: RedirectWindow }
);

export interface VirtualAccount {
  bank: string;
  bankCode: string;
  accountNumber: string;
  dueAt?: string;
}

/** What a receipt shows. Each is there only if the gateway gave it. */
export interface Details {
  kind: "card" | "easy_pay" | "transfer" | "virtual_account" | "phone" | "gift" | "other";
  issuer?: string;
  cardNumber?: string;
  approvalNumber?: string;
  /** Months, or 0 for a card that is paid at once. */
  installments?: number;
  easyPayProvider?: string;
  discountAmount?: number;
  partialRefundable?: boolean;
  cashReceipt?: { type?: "personal" | "business"; issueNumber?: string; receiptUrl?: string };
}

/** What only the buyer's browser knows. */
export interface Arrival {
  /** It holds a payment that confirm has not refused. */
  authenticated?: boolean;
  /** The payment window's own error, or confirm's refusal. */
  code?: string;
}

/** What the buyer is to be told, in Korean. Show it as text, and ask again until it is final. */
export interface Notice {
  /** Only a saved card is "registered". */
  result: "paid" | "waiting" | "failed" | "pending" | "registered";
  code?: string;
  title: string;
  message: string;
  facts: { label: string; value: string }[];
  final: boolean;
  leave: "now" | "after_reading" | "never";
  returnUrl?: string;
  receiptUrl?: string;
}

export interface Confirmed {
  orderNo: string;
  pgOrderId: string;
  /** WAITING_FOR_DEPOSIT is not paid. */
  status: "COMPLETED" | "WAITING_FOR_DEPOSIT";
  amount: number;
  paymentKey: string;
  method: string;
  approvedAt?: string;
  receiptUrl?: string;
  virtualAccount?: VirtualAccount;
  details?: Details;
}

export interface Payment {
  pgOrderId: string;
  status: AttemptStatus;
  orderNo: string;
  orderStatus: OrderStatus;
  orderName: string;
  reference: string;
  amount: number;
  returnUrl?: string;
  receiptUrl?: string;
  virtualAccount?: VirtualAccount;
  details?: Details;
  gatewayCode?: string;
  gatewayMessage?: string;
}

export interface Card {
  cardId: string;
  reference: string;
  customerId: string;
  status: "PENDING" | "ACTIVE" | "FAILED" | "DELETED";
  details?: Details;
}

/** The `window` that POST /cards answers with. */
export interface CardWindow {
  clientKey: string;
  customerKey: string;
  /** For requestBillingAuth as it is. */
  request: { method: "CARD"; successUrl: string; failUrl: string };
}

export class HanbeonError extends Error {
  /** The HTTP status, or 0 if nothing answered. */
  status: number;
  code: string;
  gatewayCode?: string;
  gatewayMessage?: string;
  /** The outcome is still unknown. Tell the buyer not to pay again. */
  pending: boolean;
}

export interface Checkout {
  /** The first gateway that is set up and has been answering lately. */
  prepare(request: { orderNo: string; gateway: "auto"; abandonDeposit?: boolean }): Promise<Prepared>;
  prepare<G extends Prepared["gateway"] = Prepared["gateway"]>(request: {
    orderNo: string;
    gateway?: G;
    abandonDeposit?: boolean;
  }): Promise<Extract<Prepared, { gateway: G }>>;
  /** Takes what the gateway handed the browser, such as `new URLSearchParams(location.search)`. */
  confirm(fields: Record<string, string | number> | Iterable<[string, unknown]>): Promise<Confirmed>;
  status(pgOrderId: string): Promise<Payment>;
  notice(pgOrderId: string, arrival?: Arrival): Promise<Notice>;
  /** Takes what the window for saving a card handed the browser. */
  confirmCard(cardId: string, fields: Record<string, string> | Iterable<[string, unknown]>): Promise<Card>;
  cardNotice(cardId: string, arrival?: Arrival): Promise<Notice>;
}

export interface Retries {
  /** How long a call keeps retrying. The default, 200 s, outlasts a stuck payment. */
  patienceMs?: number;
  onRetry?: (retry: { tries: number; status: number; code?: string }) => void;
}

export interface Options extends Retries {
  /** The stack's URL. */
  url: string;
  /** The checkoutToken of the order, or of the card. */
  token: string;
}

export function checkout(options: Options): Checkout;

export function sender(options: Options): (method: "GET" | "POST", path: string, json?: unknown, headers?: Record<string, string>) => Promise<any>;
