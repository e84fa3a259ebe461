package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/approvals"
)

// goods are what the made-up shop sells. Fresh produce is tax-free.
var goods = []payment.Terms{
	{Name: "제주 감귤 3kg", Amount: 15_000, TaxFree: 15_000},
	{Name: "한라봉 5kg", Amount: 42_000, TaxFree: 42_000},
	{Name: "감귤 주스 12병", Amount: 28_800},
	{Name: "우도 땅콩 쿠키", Amount: 12_500},
	{Name: "녹차 선물 상자", Amount: 36_000},
	{Name: "감귤 3kg 외 2건", Amount: 54_300, TaxFree: 15_000},
	{Name: "흑돼지 육포 세트", Amount: 67_000},
}

// buyers are names from folk tales. Several members share each name, as real buyers do.
var buyers = []string{"홍길동", "성춘향", "이몽룡", "심청", "연흥부", "연놀부", "전우치", "임꺽정", "배장화", "배홍련"}

// wallets are those that the shop's buyers pay with. The first is the most popular.
var wallets = []payment.Method{payment.PayByKakaoPay, payment.PayByKakaoPay, payment.PayByNaverPay, payment.PayByTossPay}

// chosenMethods maps a simulated gateway's method to the method that the buyer chose at checkout. Wallets are not listed.
var chosenMethods = map[fakepg.Method]payment.Method{
	fakepg.Card: payment.PayByCard, fakepg.Transfer: payment.PayByTransfer, fakepg.VirtualAccount: payment.PayByVirtualAccount,
}

// purchase is an attempt whose buyer has been through the payment window.
type purchase struct {
	order   *payment.Order
	gateway *fakepg.Gateway
	fakepg.Payment
}

func (f *filler) order(ctx context.Context) *payment.Order {
	return f.orderOf(ctx, goods[f.random.IntN(len(goods))])
}

func (f *filler) orderOf(ctx context.Context, terms payment.Terms) *payment.Order {
	f.orders++
	member := 100 + f.random.IntN(120)
	terms.Reference, terms.CustomerID = fmt.Sprint("cart-", 1000+f.orders), fmt.Sprint("member-", member)
	terms.Buyer = f.api.Checkout.Conceal(ctx, payment.Contact{
		Name: buyers[member%len(buyers)], Phone: fmt.Sprintf("010-0000-%04d", member), Email: terms.CustomerID + "@example.com",
	})
	terms.Lifetime, terms.DepositWithin = payment.DefaultLifetime, payment.DefaultDepositWithin
	terms.Metadata = map[string]string{"channel": []string{"web", "mobile", "app"}[f.random.IntN(3)]}
	outcome, err := f.api.Checkout.CreateOrder(ctx, actor.Shop, terms)
	f.note(err)
	return cmp.Or(outcome.Order, new(payment.Order))
}

// pay has a buyer pay at a gateway for cards. One order in four goes to the second such gateway.
func (f *filler) pay(ctx context.Context, order *payment.Order, method fakepg.Method, fault fakepg.FaultKind, changes ...func(*fakepg.Purchase)) purchase {
	forCards := gateways.All.Offering(payment.PayByCard)
	driver := forCards[0]
	if f.orders%4 == 3 {
		driver = forCards[1]
	}
	return f.payAt(ctx, driver.Name(), order, method, fault, changes...)
}

// payByWallet has a buyer pay with a wallet, at the wallet's own service if it has one.
func (f *filler) payByWallet(ctx context.Context, wallet payment.Method) purchase {
	funding := fakepg.Fundings()[f.random.IntN(len(fakepg.Fundings()))]
	return f.payAt(ctx, gateways.All.Offering(wallet)[0].Name(), f.order(ctx), fakepg.EasyPay, "", func(p *fakepg.Purchase) {
		p.Wallet, p.Funding = fakepg.Wallet(wallet), funding
	})
}

// payAt takes a buyer through the window and confirms. With a fault, the confirm must fail.
func (f *filler) payAt(
	ctx context.Context, name payment.GatewayName, order *payment.Order, method fakepg.Method, fault fakepg.FaultKind, changes ...func(*fakepg.Purchase),
) purchase {
	p := purchase{order: order, gateway: f.Gateways[string(name)]}
	bought := fakepg.Purchase{Amount: int64(order.Amount), TaxFree: int64(order.TaxFree), Method: method}
	if method == fakepg.Card && order.Amount >= 50_000 {
		bought.Installments = 3
	}
	bought.CashReceipt = method == fakepg.Transfer && f.orders%2 == 0
	for _, change := range changes {
		change(&bought)
	}
	chosen := cmp.Or(chosenMethods[method], payment.Method(bought.Wallet))
	prepared, err := f.api.Checkout.Prepare(ctx, actor.Shop, checkout.PrepareRequest{OrderNo: order.OrderNo, Gateway: name, Method: chosen, BaseURL: f.URL})
	if f.note(err); err != nil {
		return p
	}
	bought.OrderID = prepared.Attempt.PGOrderID
	p.Payment = p.gateway.Authenticate(bought)
	if fault != "" {
		p.gateway.Inject(fakepg.Fault{Kind: fault, Op: fakepg.OpApprove, OrderID: order.OrderNo})
	}
	err = f.run(f.functions["confirm"], func(ctx context.Context) error {
		_, err := f.api.Checkout.Confirm(ctx, actor.Shop, gateway.Authentication{PGOrderID: bought.OrderID, Amount: order.Amount, Fields: p.gateway.Callback(p.Payment)})
		return err
	})
	if (err == nil) != (fault == "") {
		f.note(fmt.Errorf("a confirm under the fault %q ended with %w", fault, err))
	}
	return p
}

func (f *filler) sell(ctx context.Context) {
	methods := []fakepg.Method{fakepg.Card, fakepg.Card, fakepg.Card, fakepg.EasyPay, fakepg.EasyPay, fakepg.Transfer}
	method := fakepg.Card
	if len(f.paid) > 1 {
		method = methods[f.random.IntN(len(methods))]
	}
	if method == fakepg.EasyPay {
		f.payByWallet(ctx, wallets[f.random.IntN(len(wallets))])
	} else if p := f.pay(ctx, f.order(ctx), method, ""); method == fakepg.Card {
		f.paid = append(f.paid, p)
	}
}

func (f *filler) takePaid() (p purchase) {
	p, f.paid = f.paid[0], f.paid[1:]
	return p
}

func (f *filler) walkAway(ctx context.Context) { f.order(ctx) }

func (f *filler) decline(ctx context.Context) {
	order := f.order(ctx)
	f.pay(ctx, order, fakepg.Card, fakepg.Decline)
	f.clock.move(40 * time.Second)
	f.pay(ctx, order, fakepg.Card, "")
}

// declineForGood has a buyer give up after a decline.
func (f *filler) declineForGood(ctx context.Context) {
	f.pay(ctx, f.order(ctx), fakepg.Card, fakepg.Decline)
}

// chargeTwice has a buyer pay again after a crash, so that their card shows two charges and a return.
func (f *filler) chargeTwice(ctx context.Context) {
	order := f.order(ctx)
	f.pay(ctx, order, fakepg.Card, fakepg.Crash)
	f.moveTo(ctx, f.Now().Add(f.Settings.Timing.StuckAfter+30*time.Second))
	f.pay(ctx, order, fakepg.Card, "")
}

func (f *filler) awaitDeposit(ctx context.Context) {
	f.pay(ctx, f.order(ctx), fakepg.VirtualAccount, "")
}

func (f *filler) deposit(ctx context.Context) {
	p := f.pay(ctx, f.order(ctx), fakepg.VirtualAccount, "")
	f.Wait()
	f.clock.move(12 * time.Minute)
	_, err := p.gateway.Deposit(p.Key)
	f.note(err)
}

// depositStray has a buyer pay into an account that was issued to a confirm which died. No gateway can return that.
func (f *filler) depositStray(ctx context.Context) {
	p := f.pay(ctx, f.order(ctx), fakepg.VirtualAccount, fakepg.Crash)
	_, err := p.gateway.Deposit(p.Key)
	f.note(err)
	f.moveTo(ctx, f.Now().Add(f.Settings.Timing.StuckAfter+time.Minute))
}

func (f *filler) refund(ctx context.Context) {
	order := f.takePaid().order
	request := payment.RefundRequest{RefundID: "console-1", Amount: order.Amount, Reason: "단순 변심"}
	if f.orders%2 == 0 {
		request.Amount, request.TaxFree, request.Reason = 5000, new(min(order.TaxFree, 5000)), "배송 중 일부 파손"
	}
	_, err := f.api.Refunds.Refund(ctx, supportMember, order.OrderNo, request)
	f.note(err)
}

// askForApproval leaves a refund that is above the limited member's limit waiting for a second member.
func (f *filler) askForApproval(ctx context.Context) {
	order, err := f.api.Support.Orders.Get(ctx, f.takePaid().order.OrderNo)
	if f.note(err); err == nil {
		by := actor.Staff(LimitedAccount, actor.Support).WithRefundLimit(new(RefundLimit))
		_, err = approvals.New(f.api.Support).AskRefund(ctx, by, order, payment.RefundRequest{RefundID: "console-1", Amount: order.Amount, Reason: "오배송"}, "")
		f.note(err)
	}
}

// refundWallet refunds a part of a payment by the most popular wallet.
func (f *filler) refundWallet(ctx context.Context) {
	order := f.payByWallet(ctx, wallets[0]).order
	f.clock.move(25 * time.Minute)
	request := payment.RefundRequest{RefundID: "console-1", Amount: 3000, TaxFree: new(min(order.TaxFree, 3000)), Reason: "배송비 환불"}
	_, err := f.api.Refunds.Refund(ctx, supportMember, order.OrderNo, request)
	f.note(err)
}

// refundUnheard refunds in the gateway's console and loses the webhook, so that the next audit finds the refund.
func (f *filler) refundUnheard(context.Context) {
	p := f.takePaid()
	notify := p.gateway.Notify
	p.gateway.Notify = nil
	_, err := p.gateway.ConsoleRefund(p.Key, int64(p.order.Amount))
	p.gateway.Notify = notify
	f.note(err)
}

// mistakeTax pays with a tax-free part that differs from the order's, which opens a case.
func (f *filler) mistakeTax(ctx context.Context) {
	// Skip to an order that is paid at the first gateway, since the second does not report the tax-free part.
	f.orders += 4 - f.orders%4
	f.pay(ctx, f.order(ctx), fakepg.Card, "", func(p *fakepg.Purchase) { p.TaxFree = p.Amount - p.TaxFree })
}
