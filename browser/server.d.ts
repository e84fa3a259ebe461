import type { Checkout, Retries } from "./hanbeon.js";
import type { components, operations } from "./openapi.js";

export { type ErrorCode, HanbeonError } from "./hanbeon.js";

/** Every schema of openapi.yaml, by name. */
export type Schemas = components["schemas"];
export type Order = Schemas["Order"];
export type Card = Schemas["Card"];
export type Subscription = Schemas["Subscription"];
/** The answer to a hosted join. */
export type Join = Subscription & { url: string };
export type Event = Schemas["Event"];

type TimeField = "from" | "to" | "until" | "startsAt" | "paidThrough" | "consentedAt";
/** A time may also be given as a Date. */
type WithDates<T> = { [K in keyof T]: K extends TimeField ? T[K] | Date : K extends "cursor" ? T[K] | null : T[K] };
/** T, with none of the fields that only Other has. TypeScript by itself lets those through in a variable or a spread. */
type Not<T, Other> = T & { [K in Exclude<keyof Other, keyof T>]?: never };
type Query<Id extends keyof operations> = WithDates<NonNullable<operations[Id]["parameters"]["query"]>>;

/** Each call has the name of its operation in openapi.yaml, follows the retry rule, and rejects with a HanbeonError. */
export interface Hanbeon {
  createOrder(order: Schemas["CreateOrder"]): Promise<Schemas["CreatedOrder"]>;
  getOrder(orderNo: string): Promise<Order>;
  listOrders(query?: Query<"listOrders">): Promise<Schemas["Orders"]>;
  search(query: Query<"search">): Promise<Schemas["Found"]>;
  cancelOrder(orderNo: string): Promise<Order>;
  syncOrder(orderNo: string): Promise<Order>;
  /** Each refundId moves money at most once, so keep it for any later try. */
  refund(orderNo: string, refund: Schemas["CreateRefund"]): Promise<Schemas["Refund"]>;
  /** Corrects a refund that is recorded as paid on a person's word, and was never paid. No money moves. */
  takeBackRefund(orderNo: string, takeBack: Schemas["TakeBack"]): Promise<Order>;
  /** Each receiptId issues at most one receipt, which then follows the order's refunds by itself. */
  issueCashReceipt(orderNo: string, receipt: Schemas["IssueCashReceipt"]): Promise<Schemas["OrderReceipt"]>;
  /** For a wrong number. Another receipt can then be issued. */
  cancelCashReceipt(orderNo: string, cancel: Schemas["CancelCashReceipt"]): Promise<Schemas["OrderReceipt"]>;
  /** Registers or corrects the parcel of an order in escrow. */
  registerDelivery(orderNo: string, delivery: Schemas["RegisterDelivery"]): Promise<Order>;

  /** Send the whole answer to the page, for openWindow. */
  prepare: Checkout["prepare"];
  confirm: Checkout["confirm"];
  getPayment(pgOrderId: string): Promise<Schemas["Payment"]>;
  getNotice(pgOrderId: string, arrival?: Query<"getNotice">): Promise<Schemas["Notice"]>;

  /** Send the answer's window to the page, for openCardWindow. */
  createCard(card: Schemas["CreateCard"]): Promise<Schemas["CreatedCard"]>;
  importCard(card: Schemas["ImportCard"]): Promise<Card>;
  checkImport(members: Schemas["CheckImport"]): Promise<Schemas["ImportCheck"]>;
  getCard(cardId: string): Promise<Card>;
  listCards(query: Query<"listCards">): Promise<Schemas["Cards"]>;
  confirmCard(cardId: string, fields: Schemas["ConfirmCard"]): Promise<Card>;
  getCardNotice(cardId: string, arrival?: Query<"getCardNotice">): Promise<Schemas["Notice"]>;
  deleteCard(cardId: string): Promise<Card>;
  charge(orderNo: string, charge: Schemas["Charge"]): Promise<Schemas["Confirmed"]>;

  /** A hosted join. Redirect the buyer to the answer's url. */
  createSubscription(join: Not<Schemas["CreateJoin"], Schemas["CreateSubscription"]>): Promise<Join>;
  /** A subscription on a saved card. */
  createSubscription(subscription: Not<WithDates<Schemas["CreateSubscription"]>, Schemas["CreateJoin"]>): Promise<Subscription>;
  /** Redirect the member to the answer's url. Make a new link for each visit. */
  createProductLink(link: Schemas["CreateProductLink"]): Promise<Schemas["Link"]>;
  /** The same link, by the subscription's id. */
  createLink(subscriptionId: string, link?: Schemas["CreateLink"]): Promise<Schemas["Link"]>;
  getSubscription(subscriptionId: string): Promise<Subscription>;
  listSubscriptions(query?: Query<"listSubscriptions">): Promise<Schemas["Subscriptions"]>;
  cancelSubscription(subscriptionId: string, cancel: Schemas["CancelSubscription"]): Promise<Subscription>;
  resumeSubscription(subscriptionId: string): Promise<Subscription>;
  changeCard(subscriptionId: string, change: Schemas["ChangeCard"]): Promise<Subscription>;
  changePrice(subscriptionId: string, change: WithDates<Schemas["ChangePrice"]>): Promise<Subscription>;
  previewPlan(subscriptionId: string, change: WithDates<Schemas["PreviewPlan"]>): Promise<Schemas["PlanPreview"]>;
  /** Each changeId charges at most once, so keep it for any later try. */
  changePlan(subscriptionId: string, change: WithDates<Schemas["ChangePlan"]>): Promise<Subscription>;
  pauseSubscription(subscriptionId: string, pause?: WithDates<Schemas["PauseSubscription"]>): Promise<Subscription>;
  extendSubscription(subscriptionId: string, freeTime: WithDates<Schemas["ExtendSubscription"]>): Promise<Subscription>;
  retrySubscription(subscriptionId: string, retry: Schemas["RetrySubscription"]): Promise<Schemas["Confirmed"]>;
  setProduct(subscriptionId: string, product: Schemas["SetProduct"]): Promise<Subscription>;

  listEvents(query?: Query<"listEvents">): Promise<Schemas["Events"]>;
  /** While nextCursor is set, pass it as cursor to get the later events. */
  getOrderEvents(orderNo: string, query?: Query<"getOrderEvents">): Promise<Schemas["Events"]>;
  resendEvents(orderNo: string, which?: Schemas["Resend"]): Promise<Order>;
  getSubscriptionEvents(subscriptionId: string, query?: Query<"getSubscriptionEvents">): Promise<Schemas["Events"]>;
  resendSubscriptionEvents(subscriptionId: string, which?: Schemas["Resend"]): Promise<Subscription>;

  listCases(query?: Query<"listCases">): Promise<Schemas["Cases"]>;
  resolveCase(orderNo: string, number: number, resolution: Schemas["Resolution"]): Promise<Order>;
  resolveCardCase(cardId: string, number: number, resolution: Schemas["Resolution"]): Promise<Schemas["Card"]>;
  resolveSubscriptionCase(subscriptionId: string, number: number, resolution: Schemas["Resolution"]): Promise<Schemas["Subscription"]>;
  listGateways(): Promise<Schemas["Gateways"]>;
  /** Makes `auto` and the hosted checkout avoid a gateway. Refunds and recovery go on. */
  pauseGateway(gateway: Schemas["Gateway"], why?: Schemas["PauseGateway"]): Promise<Schemas["GatewayState"]>;
  resumeGateway(gateway: Schemas["Gateway"], why?: Schemas["PauseGateway"]): Promise<Schemas["GatewayState"]>;
  listMerchantAccounts(): Promise<Schemas["MerchantAccounts"]>;
  /** Withdraws a finding same_account. A proof cannot be taken back. */
  takeBackSameAccount(takeBack: Schemas["TakeBackSameAccount"]): Promise<Schemas["KeyChange"]>;
  getAudit(day: string, query?: Query<"getAudit">): Promise<Schemas["Audit"]>;
  requestAudit(day: string): Promise<Schemas["AuditRequested"]>;
  getStatement(month: string): Promise<Schemas["Statement"]>;
  requestStatement(month: string): Promise<Schemas["StatementRequested"]>;
  getRestore(): Promise<Schemas["Restore"]>;
  checkRestore(decisions?: Schemas["CheckRestore"]): Promise<Schemas["Restore"]>;
  finishRestore(finish: Schemas["FinishRestore"]): Promise<Schemas["Restore"]>;
  listStaff(): Promise<Schemas["Members"]>;
  addMember(member: Schemas["AddMember"]): Promise<Schemas["Member"]>;
  removeMember(member: Schemas["NameMember"]): Promise<Schemas["Member"]>;
  signMemberOut(member: Schemas["NameMember"]): Promise<Schemas["Member"]>;
  doctor(): Promise<Schemas["Checks"]>;
}

/** Throws at once if url or apiKey is missing, so both can come straight from process.env. */
export function connect(options: Retries & { url: string | undefined; apiKey: string | undefined }): Hanbeon;

/** Returns the event in a request to your EventsUrl. It throws unless hanbeon signed it in the last five minutes. */
export function verifyEvent(request: {
  /** With or without its whsec_ prefix. */
  secret: string | undefined;
  /** The bytes as they came. */
  body: string | Uint8Array;
  /** Node's, or those of a fetch Request. */
  headers: Record<string, string | string[] | undefined> | Iterable<[string, string]> | Headers;
}): Event;

export function isOrderEvent(event: Event): event is Schemas["OrderEvent"];
export function isCardEvent(event: Event): event is Schemas["CardEvent"];
export function isSubscriptionEvent(event: Event): event is Schemas["SubscriptionEvent"];
