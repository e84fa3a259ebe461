// What must compile and what must not, of a page's calls. This file is never run.
import type { TossPaymentsPayment, TossPaymentsWidgets } from "@tosspayments/tosspayments-sdk";
import { type Checkout, type CardWindow, type HanbeonError, type Method, openCardWindow, openWindow, type Prepared } from "../../browser/index.js";
import type { TossCardOptions, TossOptions } from "../../browser/index.js";

declare const api: Checkout, prepared: Prepared, cardWindow: CardWindow, error: HanbeonError, method: Method, orderNo: string;

openWindow(prepared, { method: "kakaopay", appScheme: "myshop://" });
openWindow(prepared, { toss: { customerName: "구매자", variantKey: "CUSTOM-1", virtualAccount: { validHours: 24, useEscrow: true } } });
openWindow(prepared, { method: "phone", nicepay: { isDigital: true, useEscrow: false, appScheme: "shop://" } });
openCardWindow(cardWindow, { toss: { customerEmail: "buyer@shop.example" } });
openWindow(prepared, { method: "transfer", escrow: true, cashReceipt: { type: "personal", number: "010-0000-0000" } });
// @ts-expect-error The types of receipt have the API's names, and not a gateway's.
openWindow(prepared, { cashReceipt: { type: "소득공제" } });
// @ts-expect-error A misspelt method.
openWindow(prepared, { method: "kakao" });
// @ts-expect-error A misspelt field.
openWindow(prepared, { nicepay: { useEscrw: true } });
// @ts-expect-error A misspelt field of a group.
openWindow(prepared, { toss: { transfer: { useEscrw: true } } });
// @ts-expect-error At Toss this field belongs in a group.
openWindow(prepared, { toss: { useEscrow: true } });
// @ts-expect-error The amount is the order's.
openWindow(prepared, { nicepay: { amount: 100 } });
// @ts-expect-error The window for saving a card has no such field.
openCardWindow(cardWindow, { toss: { variantKey: "CUSTOM-1" } });

error.code === "order_paid" || error.code === "http_403";
// @ts-expect-error A misspelt code.
error.code === "order_payd";

// A prepare that names no method has an SDK window.
(await api.prepare({ orderNo })).window.clientKey;
(await api.prepare({ orderNo, gateway: "auto", abandonDeposit: true })).window.request.orderId;
(await api.prepare({ orderNo, gateway: "nicepay", method })).window.request.goodsName;
(await api.prepare({ orderNo, gateway: "kakaopay" })).window.redirect.mobile;
// @ts-expect-error A wallet's window can be a redirect.
(await api.prepare({ orderNo, gateway: "auto", method })).window.clientKey;

// Each of our options is a field that Toss's SDK knows, with a type that it takes.
type Overloads<F> = F extends {
  (request: infer A): unknown; (request: infer B): unknown; (request: infer C): unknown; (request: infer D): unknown;
  (request: infer E): unknown; (request: infer G): unknown; (request: infer H): unknown; (request: infer I): unknown;
  (request: infer J): unknown; (request: infer K): unknown; (request: infer L): unknown;
} ? A | B | C | D | E | G | H | I | J | K | L : never;
type Request<M> = Extract<Overloads<TossPaymentsPayment["requestPayment"]>, { method: M }>;
type Known<Ours, Theirs> = { [Name in keyof Ours]-?: Name extends keyof Theirs ? (Ours[Name] extends Theirs[Name] ? never : Name) : Name }[keyof Ours];
type Unknown<Ours, Theirs> = [Theirs] extends [never] ? "no such request" : Known<NonNullable<Ours>, NonNullable<Theirs>>;
type None<Names extends never> = Names;
export type TossKnowsEveryOption = [
  None<Unknown<TossOptions["card"], Request<"CARD">["card"]>>,
  None<Unknown<TossOptions["transfer"], Request<"TRANSFER">["transfer"]>>,
  None<Unknown<TossOptions["virtualAccount"], Request<"VIRTUAL_ACCOUNT">["virtualAccount"]>>,
  None<Unknown<TossOptions["mobilePhone"], Request<"MOBILE_PHONE">["mobilePhone"]>>,
  None<Unknown<Omit<TossOptions, "variantKey" | "method" | "card" | "transfer" | "virtualAccount" | "mobilePhone">, Parameters<TossPaymentsWidgets["requestPayment"]>[0]>>,
  None<Unknown<Omit<TossCardOptions, "successUrl" | "failUrl">, Extract<Parameters<TossPaymentsPayment["requestBillingAuth"]>[0], { method: "CARD" }>>>,
];
// The widget has fewer fields than the payment window.
type Widget = Parameters<TossPaymentsWidgets["requestPayment"]>[0];
type Terms<Names extends string> = Pick<NonNullable<TossOptions["transfer"]>, Names & keyof NonNullable<TossOptions["transfer"]>>;
export type WidgetKnowsWhatOpenWindowAdds = [
  None<Unknown<Terms<"useEscrow" | "escrowProducts">, Widget["transfer"]>>,
  None<Unknown<Terms<"useEscrow" | "escrowProducts" | "cashReceipt">, Widget["virtualAccount"]>>,
];
// @ts-expect-error Once the widget takes a receipt for a transfer, gateway-toss.js can stop refusing that.
export type WidgetTakesNoReceiptForATransfer = None<Unknown<Terms<"cashReceipt">, Widget["transfer"]>>;
// @ts-expect-error The check can fail.
export type FindsAnUnknownOption = None<Unknown<{ useEscrw?: boolean }, Request<"CARD">["card"]>>;
