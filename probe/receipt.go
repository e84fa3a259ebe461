package probe

import (
	"context"
	"fmt"
	"slices"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

// The assumptions about a receipt that hanbeon issues, and what the gateways' documents leave open.
var (
	receiptIssued = question{id: "receipt_issued", claim: "A cash receipt is issued, and its reply can be read",
		ifBroken: "hanbeon could issue no cash receipt. Check that this MID is contracted for them."}
	receiptIssuedOnce = question{id: "receipt_issued_once", claim: "An order id gets at most one cash receipt",
		ifBroken: "An issue whose reply was lost could make two receipts." + doNotGoLive}
	repeatedReceipt = question{id: "repeated_receipt", claim: "A repeated issue gets the gateway's usual answer"}
	receiptShown    = question{id: "receipt_shown", claim: "A look-up shows a new receipt at once, with its status and amount",
		ifBroken: "hanbeon would not learn of the tax office's answer, or of a receipt whose reply was lost."}
	receiptCancels       = question{id: "receipt_cancels", claim: "A part of a receipt can be cancelled before the tax office has answered"}
	receiptCancelledOnce = question{id: "receipt_cancelled_once", claim: "A repeated partial cancel of a receipt acts once",
		ifBroken: "A cancel whose reply was lost could reduce a receipt twice." + doNotGoLive}
	receiptShape = question{id: "receipt_shape", claim: "The replies about a receipt have their documented form"}
	taxOffice    = question{id: "tax_office", claim: "The tax office's answer shows within two business days",
		untried: "a test receipt never reaches the tax office; watch your first live receipt"}

	receiptQuestions = []question{receiptIssued, receiptIssuedOnce, repeatedReceipt, receiptShown, receiptCancels, receiptCancelledOnce, receiptShape, taxOffice}
)

// nobodysNumber is the tax office's number for a buyer who gives none.
const nobodysNumber = "0100001234"

// testReceipt is a receipt that the probe has asked for.
type testReceipt struct {
	// key is empty if no reply has named the receipt.
	ref, key string
	// day is when it was asked for. atMost is the most that it can still stand for.
	day    string
	atMost money.Won
}

// owns reports whether a row of a day's list belongs to the receipt. While the key is unknown, the ref decides.
func (r *testReceipt) owns(row cashreceipt.Row) bool {
	return row.Key == r.key || r.key == "" && row.Ref == r.ref
}

func (p *prober) newReceipt() *testReceipt {
	r := &testReceipt{ref: fmt.Sprint(p.id, "-receipt_c", len(p.receipts)+1), day: clock.DayOf(p.Host.Now())}
	p.receipts = append(p.receipts, r)
	return r
}

// issueReceipt sends an issue, and keeps track of each receipt that it may have made.
func (p *prober) issueReceipt(ctx context.Context, r *testReceipt, number string) payment.Answer {
	var row cashreceipt.Row
	// Wait for the reply even after Ctrl-C, because it has the key that the clean-up needs.
	answer := p.call(context.WithoutCancel(ctx), func(ctx context.Context) payment.Answer {
		call := cashreceipt.Outgoing{Ref: r.ref, Amount: price, Type: payment.CashReceiptPersonal, Number: number}
		reply := p.gateway.(gateway.ReceiptIssuer).IssueReceipt(ctx, call, "hanbeon probe")
		row = reply.Row
		return reply.Answer
	})
	switch {
	case r.key == "" && answer.Verdict != payment.Refused && answer.Cause != payment.CauseDuplicate:
		r.key, r.atMost = row.Key, price
	case answer.Verdict == payment.Found && row.Key != r.key:
		p.receipts = append(p.receipts, &testReceipt{ref: r.ref, key: row.Key, day: r.day, atMost: price})
		p.fail(receiptIssuedOnce, "a repeat made a second receipt")
	}
	return answer
}

// cancelReceipt sends a cancel under the current cancel id. To send a new cancel and not a repeat, raise
// receiptCancelIDs first.
func (p *prober) cancelReceipt(ctx context.Context, r *testReceipt, amount money.Won) payment.Answer {
	return p.call(ctx, func(ctx context.Context) payment.Answer {
		call := cashreceipt.Outgoing{Ref: fmt.Sprint(r.ref, "x", p.receiptCancelIDs), Key: r.key, Amount: amount, Whole: amount == price}
		return p.gateway.(gateway.ReceiptIssuer).CancelReceipt(ctx, call).Answer
	})
}

// findReceipt returns the rows that a look-up shows of a receipt, the issue first.
func (p *prober) findReceipt(ctx context.Context, r *testReceipt) (rows []cashreceipt.Row, answer payment.Answer) {
	switch g := p.gateway.(type) {
	case gateway.ReceiptLister:
		for _, day := range slices.Compact([]string{r.day, clock.DayOf(p.Host.Now())}) {
			answer = p.call(ctx, func(ctx context.Context) payment.Answer {
				listed, answer := g.ReceiptsOn(ctx, day)
				rows = append(rows, listed...)
				return answer
			})
		}
		return slices.DeleteFunc(rows, func(row cashreceipt.Row) bool { return !r.owns(row) }), answer
	case gateway.ReceiptReader:
		if r.key != "" {
			answer = p.call(ctx, func(ctx context.Context) payment.Answer {
				seen := g.ReadReceipt(ctx, r.key)
				if seen.Verdict == payment.Found {
					rows = []cashreceipt.Row{seen.Issue}
				}
				return seen.Answer
			})
		}
	}
	return rows, answer
}

// tryReceipt needs no payment, because no gateway ties such a receipt to one.
func (p *prober) tryReceipt(ctx context.Context) error {
	if _, err := p.gateway.(gateway.ReceiptIssuer).ReceiptCapabilities(); err != nil {
		for _, q := range receiptQuestions {
			p.skip(q, "%v", err)
		}
		return nil
	}
	r, before := p.newReceipt(), len(p.recorder.exchanges)
	switch issued := p.issueReceipt(ctx, r, nobodysNumber); {
	case issued.Verdict == payment.Refused && issued.Cause != payment.CauseThrottled,
		issued.Verdict == payment.Unknown && issued.Cause == "" && !issued.IsError(): // a reply that cannot be read
		p.fail(receiptIssued, "the issue got %s", said(issued))
		return nil
	case issued.Verdict != payment.Found:
		return fmt.Errorf("the issue of a receipt got %s", said(issued))
	}
	p.hold(receiptIssued, "it was issued for %d won", price)
	p.tryReceiptLookUp(ctx, r)
	p.tryRepeatedReceipt(ctx, r)
	if err := p.tryReceiptCancel(ctx, r); err != nil {
		return err
	}
	p.recordShape(receiptShape, p.recorder.postReplies(before), "they have")
	return nil
}

func (p *prober) tryReceiptLookUp(ctx context.Context, r *testReceipt) {
	var answer payment.Answer
	lagged := false
	found := p.await(ctx, func() bool {
		var rows []cashreceipt.Row
		rows, answer = p.findReceipt(ctx, r)
		lagged = lagged || len(rows) == 0 && answered(answer)
		return len(rows) > 0
	})
	switch {
	case found && lagged:
		p.noteOther(receiptShown, answer, "it showed only after a wait", coped)
	case found:
		p.recordShape(receiptShown, p.recorder.last().received, "it did")
	case answered(answer):
		p.fail(receiptShown, "it had not shown after a minute")
	case answer.Cause == payment.CauseSetup || answer.Cause == "":
		p.fail(receiptShown, "the look-up got %s", said(answer))
	default:
		p.skip(receiptShown, "the look-up got %s", said(answer))
	}
}

// tryRepeatedReceipt repeats the issue as hanbeon would, and then with no idempotency key.
func (p *prober) tryRepeatedReceipt(ctx context.Context, r *testReceipt) {
	switch again := p.issueReceipt(ctx, r, nobodysNumber); {
	case p.recordKnown(repeatedReceipt, again, "it got "+said(again)):
	case again.Verdict == payment.Found:
		p.hold(repeatedReceipt, "it got a receipt")
	case again.Cause == payment.CauseDuplicate:
		p.hold(repeatedReceipt, "it got %s", said(again))
	default:
		p.skip(repeatedReceipt, "it got %s", said(again))
	}
	p.recorder.dropNextIdempotencyKey()
	switch anew := p.issueReceipt(ctx, r, nobodysNumber); {
	case anew.Verdict == payment.Found:
		p.hold(receiptIssuedOnce, "a repeat got the same receipt")
	case anew.Cause == payment.CauseDuplicate || refused(anew):
		p.hold(receiptIssuedOnce, "a repeat got %s", said(anew))
	default:
		p.skip(receiptIssuedOnce, "a repeat got %s", said(anew))
	}
}

// tryReceiptCancel sends one partial cancel twice. The amount that can then still be cancelled tells how often it acted.
func (p *prober) tryReceiptCancel(ctx context.Context, r *testReceipt) error {
	p.receiptCancelIDs++
	switch first := p.cancelReceipt(ctx, r, part); {
	case refused(first):
		meaning := "If the live gateway does the same, a refund soon after an issue can open a case. " + p.profile.advice[receiptCancels]
		p.note(receiptCancels, "it got "+said(first), meaning, fakepg.RefusesEarlyReceiptCancel)
		p.skip(receiptCancelledOnce, "no cancel was taken")
		return nil
	case first.Verdict != payment.Found:
		return fmt.Errorf("the cancel of a receipt got %s", said(first))
	}
	p.hold(receiptCancels, "%d won was cancelled", part)
	r.atMost -= part
	again := p.cancelReceipt(ctx, r, part)
	switch rest, _ := p.endReceipt(ctx, r); {
	case rest != 0 && rest < price-part:
		p.fail(receiptCancelledOnce, "only %d won was left after one cancel of %d won and its repeat", rest, part)
	case rest != 0 && (again.Verdict == payment.Found || again.Cause == payment.CauseDuplicate):
		p.hold(receiptCancelledOnce, "the other %d won could still be cancelled", rest)
	default:
		p.skip(receiptCancelledOnce, "a call met a fault")
	}
	return nil
}

// endReceipt cancels what is left of a receipt, and returns that amount. It needs no look-up, which may be what is
// broken: it tries the largest amount first, and a gateway refuses more than stands. why is empty if it succeeded.
func (p *prober) endReceipt(ctx context.Context, r *testReceipt) (rest money.Won, why string) {
	for amount := r.atMost; amount >= price-2*part; amount -= part {
		p.receiptCancelIDs++
		var answer payment.Answer
		p.await(ctx, func() bool {
			answer = p.cancelReceipt(ctx, r, amount)
			return answer.Verdict == payment.Found || answer.Cause == "" && answer.IsError() || answer.Cause == payment.CauseDuplicate
		})
		if answer.Verdict == payment.Found {
			r.atMost = 0
			return amount, ""
		}
		why = "its cancel got " + said(answer)
		if !refused(answer) {
			break
		}
	}
	return 0, why
}

// cancelReceipts cancels each receipt that may still stand, even if ctx has ended, and names those that it could not.
func (p *prober) cancelReceipts(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	for _, r := range p.receipts {
		if r.atMost == 0 {
			continue
		}
		why := "its issue got no answer, so it may exist"
		if r.key != "" || p.await(ctx, func() bool { return p.learnKey(ctx, r) }) {
			_, why = p.endReceipt(ctx, r)
		}
		if why != "" {
			p.report.LeftReceipts = append(p.report.LeftReceipts, Unreturned{OrderID: r.ref, Why: why})
		}
	}
}

// learnKey looks for a receipt whose reply was lost.
func (p *prober) learnKey(ctx context.Context, r *testReceipt) bool {
	if rows, _ := p.findReceipt(ctx, r); len(rows) > 0 {
		r.key = rows[0].Key
	}
	return r.key != ""
}
