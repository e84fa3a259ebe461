package receipts

import (
	"context"
	"reflect"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// purpose says why a run was started.
type purpose int

const (
	whenDue purpose = iota
	forCaller
	forSync
	// forRestore works during a hold, and sends no issue or cancel.
	forRestore
)

// maxCalls is enough for one run to cancel a slip that has appeared late, cancel the slip in use, and issue another.
const maxCalls = 3

// run is the work on one book under its attempt's lock.
type run struct {
	Receipts
	purpose purpose
	session *settle.Session
	// stored is the book as it is in the store, and book has the unsaved changes too.
	stored, book *cashreceipt.Book
	// issuer cannot be called if unusable is set.
	issuer   gateway.ReceiptIssuer
	unusable error
	known    cashreceipt.Facts
}

// work is the one path of every use case. Under the attempt's lock it looks the payment up, applies the caller's change
// to the book, looks the slips up, and sends the calls that are needed. It returns the order and the book as they are
// stored. change may be nil, and can refuse by returning an error.
func (r Receipts) work(ctx context.Context, order *payment.Order, pgOrderID string, why purpose, change func(*run) error) (*payment.Order, *cashreceipt.Book, error) {
	ctx = r.Orders.WithID(ctx, pgOrderID)
	session := r.Open(ctx, order, pgOrderID)
	if err := session.CheckUsable(ctx); err != nil && why == forCaller {
		return order, nil, err
	}
	err := session.Lock(ctx, nil, func(o *payment.Order, at clock.Moment) error {
		if why == whenDue && !o.ReceiptWorkDue(o.Attempt(pgOrderID), at.Now) {
			return settle.ErrSettled
		}
		o.BeginReceiptWork(pgOrderID, at)
		return nil
	})
	if err != nil {
		return session.Stored, nil, err
	}

	w := &run{Receipts: r, purpose: why, session: session, stored: cashreceipt.NewBook(pgOrderID)}
	if err = w.begin(ctx); err == nil && change != nil {
		err = change(w)
	}
	if err != nil || session.OnHold() && why != forRestore {
		session.End(ctx, nil, nil) // keeps what the look-up showed, and the retry that the lock's write planned
		return session.Stored, w.stored, err
	}
	if why != forRestore {
		err = w.follow(ctx)
	}
	if err == nil {
		err = w.write(ctx, func(ctx context.Context) error { return session.Release(ctx, nil) })
	}
	if err != nil {
		session.End(ctx, err, nil)
	}
	return session.Stored, w.stored, nil
}

// begin reads the book, and looks the payment up. The gateway may have refunded it, or issued a receipt of its own.
func (w *run) begin(ctx context.Context) error {
	pgOrderID := w.stored.PGOrderID
	if w.session.Stored.Attempt(pgOrderID).OwnReceipt != nil {
		book, err := w.books().Get(ctx, pgOrderID)
		if err != nil {
			return err
		}
		w.stored = book
	}
	w.book = w.stored.Clone()

	seen, err := w.session.LookUp(ctx, "the gateway may have a cash receipt of its own", w.Orders.Timing.ShortTimeout())
	w.known = cashreceipt.Facts{PaymentSeen: w.session.Draft.ShowsCharge(w.attempt(), seen), SeenAt: map[string]time.Time{}}
	w.issuer, w.known.Gateway, w.unusable = issuerOf(w.session.Gateway)
	if err == nil {
		w.known.Restore, err = w.session.RestoreSerial()
	}
	return err
}

func (w *run) checkCanIssue() error {
	if w.unusable == nil && !w.known.PaymentSeen {
		return apperr.Errorf(apperr.CodeUnavailable, "the gateway must first say whether it has issued a receipt of its own; nothing was sent")
	}
	return w.unusable
}

func (w *run) attempt() *payment.Attempt { return w.session.Draft.Attempt(w.stored.PGOrderID) }

// facts adds the order's present state to what the run knows of the gateway.
func (w *run) facts() cashreceipt.Facts {
	f, order := w.known, w.session.Draft
	f.Cash, f.TaxFree = order.CashToReceipt(w.attempt())
	f.DepositMayChangeUntil = order.DepositMayChangeUntil(w.attempt(), w.Orders.Moment().Now)
	return f
}

// follow brings the slips as close to the cash as the gateway's answers allow. It fails only if an intent could not be stored.
func (w *run) follow(ctx context.Context) error {
	w.lookUpSlips(ctx)
	findingOn := func(c payment.Case) record.Finding { return w.session.Draft.FindingOn(w.book.PGOrderID, c) }
	w.book.ApplyFindings(findingOn, w.facts(), w.Orders.Moment())

	for range maxCalls {
		if !w.session.HoldsAttempt() || w.session.TimeLeft(ctx) < w.Orders.Timing.ShortTimeout() {
			break
		}
		call, ok := w.book.StartNext(w.facts(), w.Orders.Moment())
		if !ok {
			break
		}
		if err := w.write(ctx, w.session.Save); err != nil {
			return err
		}
		reply := w.send(ctx, call)
		w.book.Answered(call, reply, w.purpose == forCaller, w.Orders.Moment())
		if reply.Verdict != payment.Found {
			break
		}
	}
	return nil
}

func (w *run) send(ctx context.Context, call cashreceipt.Outgoing) (reply cashreceipt.Reply) {
	if w.unusable != nil {
		why := apperr.Reason{Code: "KEYS_UNUSABLE", Message: "현금영수증을 처리할 PG사 키가 설정되어 있지 않습니다."}
		return cashreceipt.Reply{Answer: payment.Answer{Verdict: payment.Refused, Cause: payment.CauseSetup, Reason: why}}
	}
	step := payment.Step{Action: payment.ActionIssueReceipt, Reason: "the cash has no receipt"}
	if call.IsCancel() {
		step = payment.Step{Action: payment.ActionCancelReceipt, Reason: "the receipt stands for too much"}
	}
	w.session.Call(ctx, step, w.Orders.Timing.GatewayTimeout, func(ctx context.Context) payment.Answer {
		if call.IsCancel() {
			reply = w.issuer.CancelReceipt(ctx, call)
		} else {
			reply = w.issuer.IssueReceipt(ctx, call, w.session.Draft.WindowName())
		}
		return reply.Answer
	})
	return reply
}

// write stores the book, and its summary on the order, in the one transaction that commit makes.
func (w *run) write(ctx context.Context, commit func(context.Context) error) error {
	own, cases := w.book.Review(w.facts(), w.Orders.Moment())
	linked, next, err := w.books().LinkRecord(ctx, w.stored, func(b *cashreceipt.Book, _ clock.Moment) error {
		if reflect.DeepEqual(b, w.book) {
			return engine.ErrUnchanged
		}
		*b = *w.book.Clone()
		return nil
	})
	if err != nil {
		return err
	}
	w.session.Attach(linked)
	w.session.Apply(func(o *payment.Order, at clock.Moment) { o.NoteOwnReceipt(next.PGOrderID, own, cases, at) })
	if err := commit(ctx); err != nil {
		return err
	}
	w.stored, w.book = next, next.Clone()
	return nil
}
