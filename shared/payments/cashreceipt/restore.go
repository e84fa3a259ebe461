package cashreceipt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// A restored table lacks the issues and cancels of its lost interval. A book takes them from the gateway's list. If the
// gateway has no list, a person must look before the book sends an issue. Either way the slips' counter then jumps to
// [Facts.Restore], which marks the book as checked.

const slipInfix = "_c"

// SplitRef returns the attempt and the number in a slip's order id. ok is false for an order id of another form.
func SplitRef(ref string) (pgOrderID string, number int, ok bool) {
	i := strings.LastIndex(ref, slipInfix)
	if i < 0 {
		return "", 0, false
	}
	number, err := strconv.Atoi(ref[i+len(slipInfix):])
	return ref[:i], number, err == nil && ref == slipRef(ref[:i], number)
}

func slipRef(pgOrderID string, number int) string {
	return pgOrderID + slipInfix + strconv.Itoa(number)
}

// MayLackSlips reports whether a restore may have lost some of the book's slips.
func (b *Book) MayLackSlips(f Facts) bool { return b.SlipCount < f.Restore }

// Adopt takes in the rows that a gateway lists for the attempt on the days of a restore's lost interval. It adds the
// lost slips, and notes the days of the lost cancels. A look-up of each slip must follow before the book is stored,
// because only all of a slip's days show the sums of its cancels.
func (b *Book) Adopt(rows []Row, f Facts, at clock.Moment) {
	numberOf := func(row Row) int {
		_, number, _ := SplitRef(row.Ref)
		return number
	}
	failed := func(row Row) int {
		if row.Status == payment.ReceiptFailed {
			return 1
		}
		return 0
	}
	// A gateway may list a refused send beside the send that it accepted.
	rows = slices.SortedStableFunc(slices.Values(rows), func(x, y Row) int { return cmp.Or(numberOf(x)-numberOf(y), failed(x)-failed(y)) })
	for _, row := range rows {
		if !row.Cancel && numberOf(row) > b.SlipCount {
			b.SlipCount = numberOf(row)
			b.adoptSlip(row, at)
		}
	}
	for i := range b.Slips {
		s := &b.Slips[i]
		if s.adoptCancels(rows) && !s.Retired {
			s.Retired, b.Number = true, ""
		}
		// A refused call is in no list, and its ref would get the same refusal again.
		s.Cancels.Count = max(s.Cancels.Count, f.Restore)
	}
	b.SlipCount = max(b.SlipCount, f.Restore)
}

// RetireCanceled ends an adoption, after the look-ups. A slip that was cancelled in full must stay cancelled, even if
// the tax office goes on to reject that cancel.
func (b *Book) RetireCanceled() {
	for i := range b.Slips {
		if s := &b.Slips[i]; !s.mayStand() {
			s.Retired = true
		}
	}
}

// adoptSlip adds a lost slip. The earlier slips had ended by then, or it would not have been issued.
func (b *Book) adoptSlip(row Row, at clock.Moment) {
	for i := range b.Slips {
		if s := &b.Slips[i]; s.Status == SlipSent {
			s.noteSendDays(at)
			s.end(SlipVoid)
			s.WatchedSince = at.Now
		}
	}
	b.retireSlips()
	r := b.requestOf(row, at)
	if row.Status != payment.ReceiptFailed {
		r.Issued = max(r.Issued, row.Amount)
	}
	b.Slips = append(b.Slips, Slip{Ref: row.Ref, RequestID: r.Receipt.ID, Status: SlipAccepted, Amount: row.Amount, TaxFree: row.TaxFree, WatchedSince: at.Now})
}

// requestOf returns the request for which a lost slip was issued. No gateway knows a receiptId, so a lost request gets a
// new id. If the gateway hides the buyer's number, that request has none.
func (b *Book) requestOf(row Row, at clock.Moment) *Request {
	id, kind := fmt.Sprintf("restored:%d", b.SlipCount), row.Type
	if row.Number == unidentifiedNumber {
		kind = payment.CashReceiptUnidentified
	}
	t, _ := NewTerms(id, kind, row.Number)
	if len(b.Requests) > 0 {
		last := b.lastRequest()
		if last.active() && last.Receipt.MaskedNumber == t.masked && last.Checksum == checksumOf(t.number) {
			b.Number = t.number
			return last
		}
		if last.active() {
			last.Canceled, last.Receipt.Status, last.Receipt.Amount = true, payment.ReceiptCanceled, 0
		}
		if len(b.Requests) == payment.MaxReceiptRequests { // the book is full, so the lost request replaces the last
			t.ReceiptID, b.Requests = last.Receipt.ID, b.Requests[:len(b.Requests)-1]
		}
	}
	b.Add(t, at)
	return b.lastRequest()
}

// adoptCancels notes the days of the slip's rows. It reports whether a cancel of all that was left of the slip has
// failed. Somebody wanted the slip gone then, and has been told that it is.
func (s *Slip) adoptCancels(rows []Row) (wholeCancelFailed bool) {
	var canceled, largestFailed money.Won
	for _, row := range rows {
		if row.Ref != s.Ref {
			continue
		}
		s.noteDay(row.Day)
		if row.Cancel && row.Status == payment.ReceiptFailed {
			largestFailed = max(largestFailed, row.Amount)
		} else if row.Cancel {
			canceled += row.Amount
		}
	}
	return largestFailed > 0 && largestFailed >= min(s.standing(), s.Amount-canceled)
}

// standInCode marks a slip that stands in for whatever a restore may have lost. It is the error code of the slip's call.
const standInCode = "TABLE_RESTORED"

// askAboutLostSlips adds a slip that is never sent. Like any issue whose outcome cannot be looked up, it gets a case,
// and no other slip is issued until a person has answered.
func (b *Book) askAboutLostSlips(f Facts, at clock.Moment) {
	b.SlipCount = f.Restore
	b.addSlip(f, at).Call.Error = &apperr.Reason{Code: standInCode}
}

func (s *Slip) standsInForLost() bool {
	return s.Call != nil && s.Call.Error != nil && s.Call.Error.Code == standInCode
}

func (b *Book) describeStandIn(s *Slip) string {
	return fmt.Sprintf("a restore may have lost a cash receipt of this payment, so none was issued. Look for order ids that start with %s. "+
		"If one stands for %d won under the buyer's number, the finding is done. Cancel any other, and otherwise answer not_done", b.PGOrderID+slipInfix, s.Amount)
}
