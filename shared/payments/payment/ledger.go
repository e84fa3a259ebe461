package payment

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"hanbeon/shared/base/money"
)

// EntryKind says how money moved.
type EntryKind string

// The kinds of entry.
const (
	// EntryCharge is money coming in: an approval or a deposit.
	EntryCharge EntryKind = "charge"
	// EntryRefund gives back part or all of a sale.
	EntryRefund EntryKind = "refund"
	// EntryReturn gives back money that never paid for an order.
	EntryReturn EntryKind = "return"
	// EntryDepositReversal is a deposit that its bank took back.
	EntryDepositReversal EntryKind = "deposit_reversal"
	// EntryCorrection cancels out an earlier entry that was wrong.
	EntryCorrection EntryKind = "correction"
)

// Entry is one movement of money. An entry never changes. A mistake is fixed by a new entry that reverses it.
type Entry struct {
	Kind EntryKind `store:"kind"`
	// Amount and TaxFree are negative for money going back.
	Amount  money.Won `store:"amount"`
	TaxFree money.Won `store:"taxFree,omitempty"`
	// TaxExempt is the part that is outside VAT altogether, such as a cup deposit. Points is the part of a refund that
	// went back as a wallet's points. Both are as the gateway stated them, and only a statement reads them.
	TaxExempt money.Won `store:"ex,omitempty"`
	Points    money.Won `store:"pts,omitempty"`
	// At is when the money moved, not when we found out.
	At        time.Time `store:"at"`
	PGOrderID string    `store:"attempt"`
	RefundID  string    `store:"refund,omitempty"`
	// ByHand is set on money that did not pass through the gateway.
	ByHand bool `store:"byHand,omitempty"`
	// Sale is true for money that paid for the order, and for the refunds and reversals of that money.
	Sale bool `store:"sale,omitempty"`
	// Reverses is the number of the entry that this one undoes, counted from 1.
	Reverses int `store:"reverses,omitempty"`
	// Deposit is set on a charge that a bank could undo.
	Deposit bool `store:"deposit,omitempty"`
	// Vouched is true for a movement at the gateway that an operator reported, and that no look-up had shown.
	Vouched bool `store:"vouched,omitempty"`
}

// Ledger is an order's entries, in the sequence in which we found out about them.
type Ledger []Entry

// EntryID returns the public id of an entry. Numbers count from 1.
func (o *Order) EntryID(number int) string { return o.OrderNo + "_e" + strconv.Itoa(number) }

func (l Ledger) sum(match func(*Entry) bool) (total money.Won) {
	for i := range l {
		if match(&l[i]) {
			total += l[i].Amount
		}
	}
	return total
}

// IsReversed reports whether a later entry undoes the one with that number.
func (l Ledger) IsReversed(number int) bool {
	return slices.ContainsFunc(l, func(e Entry) bool { return e.Reverses == number })
}

// latestUnreversed returns the number of the latest matching entry that has not been reversed, or 0.
func (l Ledger) latestUnreversed(match func(*Entry) bool) int {
	for number := len(l); number > 0; number-- {
		if match(&l[number-1]) && !l.IsReversed(number) {
			return number
		}
	}
	return 0
}

func chargeOf(a *Attempt) func(*Entry) bool {
	return func(e *Entry) bool { return e.Kind == EntryCharge && e.PGOrderID == a.PGOrderID }
}

func returnOf(a *Attempt) func(*Entry) bool {
	return func(e *Entry) bool { return e.Kind == EntryReturn && e.PGOrderID == a.PGOrderID }
}

func entryOf(r *Refund) func(*Entry) bool {
	return func(e *Entry) bool { return e.RefundID == r.RefundID }
}

// ChargesAfter returns the numbers of the charges that follow the first n entries.
func (l Ledger) ChargesAfter(n int) (numbers []int) {
	for ; n < len(l); n++ {
		if l[n].Kind == EntryCharge {
			numbers = append(numbers, n+1)
		}
	}
	return numbers
}

// currentCharge returns the attempt's charge that has not been reversed, or nil. An attempt has at most one.
func (o *Order) currentCharge(a *Attempt) *Entry {
	if number := o.Entries.latestUnreversed(chargeOf(a)); number > 0 {
		return &o.Entries[number-1]
	}
	return nil
}

// latestCharge returns the attempt's last charge, even if it was reversed. It returns the zero Entry if there
// is none.
func (o *Order) latestCharge(a *Attempt) Entry {
	for _, e := range slices.Backward(o.Entries) {
		if chargeOf(a)(&e) {
			return e
		}
	}
	return Entry{}
}

// ChargedAt returns the time of the attempt's current charge, or zero if it has none.
func (o *Order) ChargedAt(a *Attempt) time.Time {
	if charge := o.currentCharge(a); charge != nil {
		return charge.At
	}
	return time.Time{}
}

func (o *Order) addEntry(a *Attempt, e Entry) {
	e.PGOrderID = a.PGOrderID
	o.Entries = append(o.Entries, e)
	o.NewEntries++
}

// reverse adds an entry that cancels out the latest matching entry that has not been reversed. If when is zero, the new
// entry gets the date of the entry that it reverses.
func (o *Order) reverse(match func(*Entry) bool, kind EntryKind, when time.Time) {
	number := o.Entries.latestUnreversed(match)
	e := o.Entries[number-1]
	o.addEntry(o.Attempt(e.PGOrderID), Entry{
		Kind: kind, Amount: -e.Amount, TaxFree: -e.TaxFree, Reverses: number, At: cmp.Or(when, e.At),
		RefundID: e.RefundID, ByHand: e.ByHand, Sale: e.Sale,
	})
}

// correct reverses an entry that was wrong. A correction moves no money, so it has the date of the wrong entry.
func (o *Order) correct(match func(*Entry) bool) { o.reverse(match, EntryCorrection, time.Time{}) }

// ledgerHasRoom reports whether the ledger can take another entry that we did not cause, such as a refund
// made in the gateway's console. Only this limit bounds the number of such entries. Once the ledger is full,
// its balance differs from the gateway's, and that opens a case.
func (o *Order) ledgerHasRoom() bool { return len(o.Entries) < MaxObservedEntries }

// heldByGateway is the money that the gateway holds for an attempt, according to the ledger.
func (o *Order) heldByGateway(a *Attempt) money.Won {
	return o.Entries.sum(func(e *Entry) bool { return e.PGOrderID == a.PGOrderID && !e.ByHand })
}

// Refunded is the total that has gone back to the buyer from the payment that
// holds the order.
func (o *Order) Refunded() money.Won {
	a := o.ActiveAttempt()
	if a == nil {
		return 0
	}
	total, _ := o.refundedFrom(a)
	return total
}

func (o *Order) refundedFrom(a *Attempt) (total, taxFree money.Won) {
	for i := range o.Entries {
		if e := &o.Entries[i]; e.RefundID != "" && e.PGOrderID == a.PGOrderID {
			total -= e.Amount
			taxFree -= e.TaxFree
		}
	}
	return total, taxFree
}
