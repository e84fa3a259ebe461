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
  /** The wallet's Korean name, the same at every gateway. */
  easyPayProvider?: string;
  /** The parts of a wallet's payment, which add up to the amount. They are never in confirm's answer. */
  cardAmount?: number;
  walletAmount?: number;
  pointAmount?: number;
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
  /** The order can still be paid, perhaps in another window, so even a final notice can change. */
  payable?: boolean;
  /** Only for an attempt of the hosted checkout, if the buyer can go on there. It then takes the place of returnUrl. */
  checkoutUrl?: string;
  returnUrl?: string;
  receiptUrl?: string;
  /** Set if the buyer can ask for a cash receipt, now or once the deposit has arrived. */
  cashReceiptOffer?: { orderNo: string; when: "now" | "after_deposit" };
}

/** A buyer's request for the order's first cash receipt. */
export interface BuyerReceiptRequest {
  orderNo: string;
  /** A random id for each submission of your form. It is the idempotency key. */
  receiptId: string;
  type: "personal" | "business";
  /** A mobile number or a business number, as the buyer typed it. */
  number: string;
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

/** The API's error codes. `npm run generate` in tests/types writes the next line from openapi.yaml. */
export type ErrorCode = "invalid_request" | "unauthorized" | "forbidden" | "payment_failed" | "payment_net_canceled" | "not_found" | "in_progress" | "order_paid" | "order_refunded" | "order_canceled" | "order_expired" | "awaiting_deposit" | "too_many_attempts" | "too_many_refunds" | "needs_review" | "too_large" | "idempotency_mismatch" | "amount_mismatch" | "payment_key_used" | "bad_signature" | "refund_exceeds_balance" | "refund_refused" | "refunded_meanwhile" | "registration_failed" | "card_unusable" | "subscription_order" | "subscription_ended" | "consent_out_of_window" | "already_subscribed" | "nothing_owed" | "subscription_state" | "credit_too_large" | "not_cash" | "receipt_exists" | "receipt_refused" | "too_many_receipts" | "not_escrow" | "escrow_state" | "escrow_forbids_refund" | "register_at_gateway" | "delivery_refused" | "outcome_unknown" | "unavailable";

export class HanbeonError extends Error {
  /** The HTTP status, or 0 if nothing answered. */
  status: number;
  /** A refusal that did not come from hanbeon, such as a proxy's, has a code like "http_403". */
  code: ErrorCode | `http_${number}`;
  gatewayCode?: string;
  gatewayMessage?: string;
  /** The outcome is still unknown. Tell the buyer not to pay again. */
  pending: boolean;
}

interface Prepare {
  orderNo: string;
  /** The answer echoes it, so that openWindow opens it. */
  method?: Method;
  abandonDeposit?: boolean;
}

export interface Checkout {
  /** With no method, "auto" and the default mean a card. So the gateway has an SDK window. */
  prepare(request: Prepare & { gateway?: "auto"; method?: "card" }): Promise<Extract<Prepared, { window: { clientKey: string } }>>;
  /** The first gateway that offers the method, is not paused, and has been answering lately. */
  prepare(request: Prepare & { gateway?: "auto" }): Promise<Prepared>;
  prepare<G extends Prepared["gateway"] = Prepared["gateway"]>(request: Prepare & { gateway?: G }): Promise<Extract<Prepared, { gateway: G }>>;
  prepare(request: Prepare & { gateway?: Prepared["gateway"] | "auto" }): Promise<Prepared>;
  /** Takes what the gateway handed the browser, such as `new URLSearchParams(location.search)`. */
  confirm(fields: Record<string, string | number> | Iterable<[string, unknown]>): Promise<Confirmed>;
  status(pgOrderId: string): Promise<Payment>;
  notice(pgOrderId: string, arrival?: Arrival): Promise<Notice>;
  /** If the number or the order is refused, the error's message is in Korean, for the buyer. */
  requestCashReceipt(request: BuyerReceiptRequest): Promise<{ status: "PENDING" | "ISSUED" | "FAILED" | "CANCELED"; amount: number }>;
  /** Takes what the window for saving a card handed the browser. */
  confirmCard(cardId: string, fields: Record<string, string> | Iterable<[string, unknown]>): Promise<Card>;
  cardNotice(cardId: string, arrival?: Arrival): Promise<Notice>;
}

export interface Retries {
  /** How long a call keeps retrying. The default, 200 s, outlasts a stuck payment. */
  patienceMs?: number;
  onRetry?: (retry: { tries: number; status: number; code?: ErrorCode }) => void;
}

export interface Options extends Retries {
  /** The stack's URL. */
  url: string;
  /** The checkoutToken of the order, or of the card. */
  token: string;
}

export function checkout(options: Options): Checkout;

export function sender(options: Options): (method: "GET" | "POST", path: string, json?: unknown, headers?: Record<string, string>) => Promise<any>;
