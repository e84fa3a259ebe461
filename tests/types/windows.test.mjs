// Runs openWindow against stand-ins for the page and for the gateways' scripts. OFFERED holds, for each gateway
// and kind of key, a prepared answer and the methods that the Go side offers with it.
import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";
import { openCardWindow, openWindow } from "../../browser/index.js";

const { cases, methods } = JSON.parse(process.env.OFFERED);
const { toss, tossWidget, nicepay, kakaopay } = Object.fromEntries(Object.entries(cases).map(([name, { prepared }]) => [name, prepared]));

let requests, scripts, visited, nicePayFailure;
const setBrowser = (userAgent, maxTouchPoints = 0) => Object.defineProperty(globalThis, "navigator", { value: { userAgent, maxTouchPoints }, configurable: true });
const record = async (request) => void requests.push(request);
const standIn = () => ({
  payment: () => ({ requestPayment: record, requestBillingAuth: record }),
  widgets: () => ({
    setAmount: async () => {},
    requestPayment: record,
    renderPaymentWindow: async (design) => (requests.push(design), { on: (name, run) => name === "paymentRequest" && run() }),
  }),
});

beforeEach(() => {
  [requests, scripts, visited, nicePayFailure] = [[], [], [], { errorCode: "P091" }];
  setBrowser("Mozilla/5.0 (Windows NT 10.0; Win64; x64)");
  Object.assign(globalThis, {
    window: globalThis,
    location: { assign: (url) => visited.push(url) },
    document: { createElement: () => ({ remove() {} }), head: { append: (script) => scripts.push(script) } },
    TossPayments: standIn,
    AUTHNICE: { requestPay: (request) => (requests.push(request), request.fnError(nicePayFailure)) },
  });
});

/** Returns the last request that reached an SDK. NICEPAY's window ends only when the buyer leaves it. */
async function requestOf(prepared, options) {
  await openWindow(prepared, options).catch((error) => assert.equal(error.code, "USER_CANCEL", error.message));
  return requests.at(-1);
}

for (const [name, { prepared, offered }] of Object.entries(cases)) {
  test(`${name} opens exactly the methods that the Go side offers`, async () => {
    for (const method of methods) {
      const before = requests.length + visited.length;
      if (offered.includes(method)) await requestOf(prepared, { method, shopName: "상점" });
      else await assert.rejects(openWindow(prepared, { method }), { code: "METHOD_NOT_OFFERED", message: RegExp(`"${prepared.gateway}".*method: "${method}", gateway: "auto"`) });
      assert.equal(requests.length + visited.length > before, offered.includes(method), method);
    }
  });
}

test("an unknown gateway or method is named", async () => {
  for (const gateway of ["inicis", "constructor"]) await assert.rejects(openWindow({ ...toss, gateway }), RegExp(`gateway "${gateway}"`));
  await assert.rejects(openWindow(toss, { method: "kakao" }), { message: `method must be one of ${methods.join(", ")}, not "kakao"` });
  assert.deepEqual(requests, []);
});

test("the method is the option's, else prepare's, else a card", async () => {
  assert.equal((await requestOf({ ...nicepay, method: "payco" }, { method: "transfer" })).method, "bank");
  assert.equal((await requestOf({ ...nicepay, method: "payco" })).method, "payco");
  assert.equal((await requestOf(nicepay)).method, "card");
});

test("each wallet opens directly", async () => {
  for (const [method, easyPay] of Object.entries({ kakaopay: "KAKAOPAY", naverpay: "NAVERPAY", tosspay: "TOSSPAY", payco: "PAYCO", samsungpay: "SAMSUNGPAY", applepay: "APPLEPAY" })) {
    assert.deepEqual(await requestOf(toss, { method }), { ...toss.window.request, method: "CARD", card: { flowMode: "DIRECT", easyPay } });
  }
  for (const [method, name] of Object.entries({ kakaopay: "kakaopay", naverpay: "naverpayCard", payco: "payco", samsungpay: "samsungpayCard", easy_pay: "cardAndEasyPay" })) {
    assert.equal((await requestOf(nicepay, { method })).method, name);
  }
});

test("Toss gets only the options of the method being opened, and they do not undo the wallet", async () => {
  const options = { customerName: "구매자", variantKey: "B", card: { appScheme: "shop://", flowMode: "DEFAULT" }, virtualAccount: { validHours: 3 } };
  const common = { ...toss.window.request, customerName: "구매자" };
  assert.deepEqual(await requestOf(toss, { method: "payco", toss: options }), { ...common, method: "CARD", card: { appScheme: "shop://", flowMode: "DIRECT", easyPay: "PAYCO" } });
  assert.deepEqual(await requestOf(toss, { method: "virtual_account", toss: options }), { ...common, method: "VIRTUAL_ACCOUNT", virtualAccount: { validHours: 3 } });
  assert.deepEqual(await requestOf(toss, { method: "phone", toss: options }), { ...common, method: "MOBILE_PHONE" });
});

test("depositHours reaches each SDK, unless the shop's own fields name a deadline", async () => {
  const account = { method: "virtual_account", shopName: "상점", depositHours: 24 };
  const dueDate = "2090-03-15T09:00:00";
  assert.deepEqual((await requestOf(toss, account)).virtualAccount, { validHours: 24 });
  assert.deepEqual((await requestOf(toss, { ...account, toss: { virtualAccount: { dueDate } } })).virtualAccount, { dueDate });
  assert.equal((await requestOf(nicepay, account)).vbankValidHours, 24);
  assert.equal((await requestOf(nicepay, { ...account, nicepay: { vbankExpDate: dueDate } })).vbankValidHours, undefined);
  assert.deepEqual(await requestOf(tossWidget, account), tossWidget.window.request);
  for (const prepared of [toss, nicepay]) {
    assert.doesNotMatch(JSON.stringify(await requestOf(prepared, { method: "card", depositHours: 24 })), /validHours/i);
  }
  for (const depositHours of [0, 1.5, 2161, "24"]) await assert.rejects(openWindow(toss, { ...account, depositHours }), /depositHours must be/);
});

test("escrow reaches each SDK, with the order as Toss's one product", async () => {
  const wholeOrder = ({ window: { request, amount } }) =>
    ({ useEscrow: true, escrowProducts: [{ id: request.orderId, code: request.orderId, name: request.orderName, unitPrice: amount.value, quantity: 1 }] });
  assert.deepEqual(await requestOf(toss, { method: "transfer", escrow: true }), { ...toss.window.request, method: "TRANSFER", transfer: wholeOrder(toss) });
  const own = { validHours: 3, useEscrow: false, escrowProducts: [{ id: "a" }] };
  assert.deepEqual((await requestOf(toss, { method: "virtual_account", escrow: true, toss: { virtualAccount: own } })).virtualAccount, { ...own, useEscrow: true });
  assert.deepEqual(await requestOf(tossWidget, { method: "transfer", escrow: true }),
    { ...tossWidget.window.request, transfer: wholeOrder(tossWidget), virtualAccount: wholeOrder(tossWidget) });
  assert.equal((await requestOf(nicepay, { method: "virtual_account", shopName: "상점", escrow: true })).useEscrow, true);
  assert.equal((await requestOf(nicepay, { method: "card", escrow: false })).useEscrow, undefined);
});

test("cashReceipt reaches each SDK, with the number as NICEPAY takes it", async () => {
  const ask = (prepared, method, type, number) => requestOf(prepared, { method, shopName: "상점", cashReceipt: { type, number } });
  assert.deepEqual((await ask(toss, "transfer", "personal", "010-1234-5678")).transfer, { cashReceipt: { type: "소득공제" } });
  for (const prepared of [toss, tossWidget]) assert.deepEqual((await ask(prepared, "virtual_account", "business")).virtualAccount, { cashReceipt: { type: "지출증빙" } });
  const sent = ({ directReceiptType, directReceiptNo }) => `${directReceiptType} ${directReceiptNo}`;
  for (const typed of ["01012345678", " 010-1234-5678 ", "010.1234.5678", "+82 10 1234 5678", "+82 (0)10-1234-5678", "０１０–１２３４–５６７８"]) {
    assert.equal(sent(await ask(nicepay, "transfer", "personal", typed)), "individual 01012345678", typed);
  }
  assert.equal(sent(await ask(nicepay, "virtual_account", "business", "123-45-67891")), "company 1234567891");
  for (const [type, number] of [["personal", ""], ["personal", "010-1234-567"], ["personal", "010-1234-5678a"], ["business", "010-1234-5678"]]) {
    await assert.rejects(openWindow(nicepay, { method: "transfer", cashReceipt: { type, number } }), { code: "BAD_RECEIPT_NUMBER" }, number);
  }
});

test("a transfer in escrow at NICEPAY needs the buyer's e-mail address", async () => {
  const transfer = { method: "transfer", escrow: true };
  for (const buyerEmail of [undefined, " ", "buyer", "buyer@shop", "buyer@shop,example", "a b@shop.example", `${"a".repeat(48)}@shop.example`]) {
    await assert.rejects(openWindow(nicepay, { ...transfer, buyerEmail }), { code: "BAD_BUYER_EMAIL" });
  }
  assert.deepEqual(requests, []);
  for (const given of [{ buyerEmail: " buyer＠shop.example " }, { nicepay: { buyerEmail: "buyer@shop.example" } }]) {
    const { useEscrow, buyerEmail } = await requestOf(nicepay, { ...transfer, ...given });
    assert.deepEqual([useEscrow, buyerEmail], [true, "buyer@shop.example"]);
  }
});

test("an escrow or a receipt that the window would ignore opens nothing", async () => {
  const cashReceipt = { type: "personal", number: "01012345678" };
  for (const option of [{ escrow: true }, { cashReceipt }]) {
    const refused = { code: "OPTION_NOT_OFFERED", message: RegExp(Object.keys(option)[0]) };
    for (const { prepared, offered } of Object.values(cases)) {
      for (const method of offered.filter((each) => !["transfer", "virtual_account"].includes(each))) await assert.rejects(openWindow(prepared, { method, ...option }), refused);
    }
    await assert.rejects(openWindow(toss, { method: "transfer", toss: { method: "BOOK_GIFT_CERTIFICATE" }, ...option }), refused);
    await assert.rejects(openWindow(nicepay, { method: "transfer", nicepay: { method: "ssgpay" }, ...option }), refused);
  }
  await assert.rejects(openWindow(tossWidget, { method: "transfer", cashReceipt }), { code: "OPTION_NOT_OFFERED" });
  await assert.rejects(openWindow(toss, { method: "transfer", escrow: "false" }), /escrow must be true or false/);
  await assert.rejects(openWindow(toss, { method: "transfer", cashReceipt: true }), /cashReceipt.type must be/);
  await assert.rejects(openWindow(nicepay, { method: "transfer", cashReceipt: { type: "personal" } }), /cashReceipt.number is required/);
  assert.deepEqual([...requests, ...visited], []);
});

test("appScheme reaches each SDK where it takes one", async () => {
  const appScheme = "myshop://";
  assert.deepEqual((await requestOf(toss, { appScheme, toss: { card: { useCardPoint: true } } })).card, { appScheme, useCardPoint: true });
  assert.equal((await requestOf(toss, { appScheme, method: "transfer" })).card, undefined);
  assert.equal((await requestOf(nicepay, { appScheme })).appScheme, appScheme);
});

test("easy_pay at Toss is its list of wallets, or the wallet that the options name", async () => {
  assert.deepEqual(await requestOf(toss, { method: "easy_pay" }), { ...toss.window.request, method: "CARD" });
  assert.deepEqual((await requestOf(toss, { method: "easy_pay", toss: { card: { easyPay: "LPAY" } } })).card, { flowMode: "DIRECT", easyPay: "LPAY" });
});

test("the widget's window gets variantKey, and its request does not", async () => {
  await openWindow(tossWidget, { toss: { variantKey: "B", customerName: "구매자" } });
  await openWindow(tossWidget, { toss: { variantKey: { agreement: "TERMS" } } });
  await openWindow(tossWidget);
  const { request } = tossWidget.window;
  assert.deepEqual(requests, [{ variantKey: { paymentMethod: "B" } }, { ...request, customerName: "구매자" }, { variantKey: { agreement: "TERMS" } }, request, undefined, request]);
});

test("both of Toss's codes for a buyer who leaves are USER_CANCEL", async () => {
  for (const [code, want] of Object.entries({ USER_CANCEL: "USER_CANCEL", PAY_PROCESS_CANCELED: "USER_CANCEL", INVALID_CLIENT_KEY: "INVALID_CLIENT_KEY" })) {
    globalThis.TossPayments = () => ({ payment: () => ({ requestPayment: () => Promise.reject(Object.assign(new Error(), { code })) }) });
    await assert.rejects(openWindow(toss), { code: want });
  }
});

test("NICEPAY's failure shows the buyer msg, and keeps errorMsg for the developer", async () => {
  const left = { code: "USER_CANCEL", message: "결제를 취소하셨습니다." };
  for (const [failure, want] of [
    [{ msg: "결제할 수 없습니다.", errorMsg: "clientId 오류", errorCode: "P004" }, { code: "P004", message: "결제할 수 없습니다.", detail: "clientId 오류" }],
    [{ errorMsg: "amount 누락" }, { code: "WINDOW_FAILED", message: "결제를 진행하지 못했습니다. 다시 시도해 주세요." }],
    [undefined, { code: "WINDOW_FAILED" }],
    [{ resultCode: "P091" }, left], [{ errorMsg: "[I002] 취소" }, left], [{ errorMsg: "결제 요청을 취소하였습니다." }, left],
  ]) {
    nicePayFailure = failure;
    await assert.rejects(openWindow(nicepay), want);
  }
});

test("names are cut to NICEPAY's bytes, between characters", async () => {
  const holder = async (options) => (await requestOf(nicepay, { method: "virtual_account", ...options })).vbankHolder;
  assert.equal(await holder({ shopName: "가".repeat(14) }), "가".repeat(13));
  assert.equal(await holder({ shopName: "가".repeat(13).normalize("NFD") + "a" }), "가".repeat(13) + "a");
  assert.equal(await holder({ shopName: "상점", nicepay: { vbankHolder: "a".repeat(37) + "🍊" } }), "a".repeat(37));
  assert.equal((await requestOf(nicepay, { nicepay: { buyerName: "가".repeat(11) } })).buyerName, "가".repeat(10));
  await assert.rejects(openWindow(nicepay, { method: "virtual_account", shopName: " " }), /shopName is required/);
});

test("Kakao Pay's address suits the device", async () => {
  for (const [userAgent, touchPoints, options, want] of [
    ["Mozilla/5.0 (Windows NT 10.0; Win64; x64)", 10, {}, "desktop"], ["Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)", 0, {}, "desktop"],
    ["Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)", 5, {}, "mobile"], ["Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X)", 5, {}, "mobile"],
    ["Mozilla/5.0 (Linux; Android 14; SM-S918N)", 5, {}, "mobile"], ["ShopApp/1.0", 5, { appScheme: "myshop://" }, "app"],
  ]) {
    setBrowser(userAgent, touchPoints);
    await openWindow(kakaopay, options);
    assert.equal(visited.pop(), `https://window.example/${want}`, userAgent);
  }
  await openWindow({ ...kakaopay, window: { redirect: { ...kakaopay.window.redirect, app: undefined } } }, { appScheme: "myshop://" });
  assert.deepEqual(visited, ["https://window.example/mobile"]);
});

test("a script that fails, hangs or defines nothing is SCRIPT_NOT_LOADED, and is requested again", async (t) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  t.after(() => mock.timers.reset());
  delete globalThis.TossPayments;
  for (const fail of [(script) => script.onerror(), () => mock.timers.tick(10000), (script) => script.onload()]) {
    const calls = [openWindow(toss), openCardWindow({ clientKey: "test_ck_a", customerKey: "c", request: {} })];
    assert.equal(scripts.length, 1);
    fail(scripts.pop());
    await Promise.all(calls.map((call) => assert.rejects(call, { code: "SCRIPT_NOT_LOADED" })));
  }
  const opening = openWindow(toss);
  globalThis.TossPayments = standIn;
  scripts.pop().onload();
  await opening;
  assert.equal(requests.length, 1);
});
