package sandbox

import (
	"context"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
)

// hamper costs enough that a cash sale of it must have a receipt.
var hamper = payment.Terms{Name: "제주 명절 선물 세트", Amount: 120_000}

// transfer has a buyer pay by a transfer with no cash receipt. That is at the first gateway, which also tracks an escrow.
func (f *filler) transfer(ctx context.Context, order *payment.Order, inEscrow bool) {
	f.payAt(ctx, gateways.All.Offering(payment.PayByTransfer)[0].Name(), order, fakepg.Transfer, "", func(p *fakepg.Purchase) {
		p.CashReceipt, p.Escrow = false, inEscrow
	})
}

// issueReceipt has staff issue a receipt after the payment, to the number for a buyer who gives none.
func (f *filler) issueReceipt(ctx context.Context) {
	order := f.orderOf(ctx, hamper)
	f.transfer(ctx, order, false)
	f.Wait()
	f.clock.move(3 * time.Minute)
	request := receipts.Request{ReceiptID: "console-1", Type: payment.CashReceiptUnidentified}
	_, err := f.api.Receipts.Issue(ctx, supportMember, order.OrderNo, request)
	f.note(err)
}

func (f *filler) omitReceipt(ctx context.Context) { f.transfer(ctx, f.orderOf(ctx, hamper), false) }

// holdInEscrow leaves an escrow that waits for its delivery.
func (f *filler) holdInEscrow(ctx context.Context) { f.transfer(ctx, f.order(ctx), true) }
