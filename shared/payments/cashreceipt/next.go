package cashreceipt

import (
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

const (
	// resendWithin is far shorter than the time for which a gateway remembers a call's Ref.
	resendWithin = 24 * time.Hour
	// listLag is how long a call may take to appear in a gateway's list.
	listLag = 10 * time.Second
	// maxFailures is how often a cancel may fail, or an issue be lost, before a person is asked.
	maxFailures = 3
)

// Capabilities say what a gateway's calls for receipts can do.
type Capabilities struct {
	// Secret identifies the API key that the calls are sent with.
	Secret string
	// Lists is true if the gateway lists its receipts by day. Any other gateway can look a slip up only by its Key, so
	// a slip whose reply was lost cannot be found.
	Lists bool
	// SplitsCancels is true if a partial cancel can name its tax-free part.
	SplitsCancels bool
}

// Facts are what the book must know of its order and its gateway.
type Facts struct {
	Gateway Capabilities
	// Cash is the amount that the receipt must stand for, and TaxFree is its tax-free part.
	Cash, TaxFree money.Won
	// DepositMayChangeUntil is zero unless a bank could still undo the deposit, or the buyer make it again.
	DepositMayChangeUntil time.Time
	// PaymentSeen is true if a look-up has just shown the payment. Only that shows whether the gateway has a receipt
	// of its own, so nothing new is issued without it.
	PaymentSeen bool
	// SeenAt has, by a slip's Ref, when a look-up that showed its cancels began.
	SeenAt map[string]time.Time
	// Restore is the serial number of the table's restore if the order is older than that, and otherwise 0.
	Restore int
}

// Outgoing is a call to send: an issue, or a cancel if Key is set.
type Outgoing struct {
	SlipRef         string
	Ref             string
	Amount, TaxFree money.Won
	// Type and Number are set for an issue.
	Type   payment.CashReceiptType
	Number string
	// Key is set for a cancel. Whole is true if the cancel is for the slip's first amount.
	Key   string
	Whole bool
}

// IsCancel reports whether the call is a cancel.
func (o Outgoing) IsCancel() bool { return o.Key != "" }

// StartNext records the intent of the next call, and returns that call. The caller must store the book before it sends
// the call. ok is false if there is nothing to send now.
func (b *Book) StartNext(f Facts, at clock.Moment) (_ Outgoing, ok bool) {
	b.retireIfReissuing(f)
	for i := range b.Slips {
		switch s := &b.Slips[i]; {
		case s.Call != nil && b.mayResend(s, f, at) && lookedBeforeResend(s, f):
			s.Call.LastSentAt = at.Now
			s.Call.Sends++
			return b.outgoing(s), true
		case s.Call == nil && s.excess(f) > 0 && s.cancelable() && !at.Now.Before(s.Cancels.RetryAt):
			s.Cancels.Count++
			s.Call = newCall(s.cancelRef(s.Cancels.Count), s.excess(f), s.taxFreeExcess(f), f, at)
			return b.outgoing(s), true
		}
	}
	if !b.needsSlip(f) || !f.PaymentSeen {
		return Outgoing{}, false
	}
	if !f.Gateway.Lists && b.MayLackSlips(f) {
		b.askAboutLostSlips(f, at)
		return Outgoing{}, false
	}
	b.SlipCount++
	return b.outgoing(b.addSlip(f, at)), true
}

// addSlip adds the slip with the number SlipCount, for all the cash.
func (b *Book) addSlip(f Facts, at clock.Moment) *Slip {
	b.retireSlips()
	ref := slipRef(b.PGOrderID, b.SlipCount)
	b.Slips = append(b.Slips, Slip{
		Ref: ref, RequestID: b.lastRequest().Receipt.ID, Status: SlipSent, Amount: f.Cash, TaxFree: f.TaxFree, Call: newCall(ref, f.Cash, f.TaxFree, f, at),
	})
	return b.slip(ref)
}

func newCall(ref string, amount, taxFree money.Won, f Facts, at clock.Moment) *Call {
	return &Call{Ref: ref, Amount: amount, TaxFree: taxFree, FirstSentAt: at.Now, LastSentAt: at.Now, Sends: 1, Secret: f.Gateway.Secret}
}

func (b *Book) outgoing(s *Slip) Outgoing {
	out := Outgoing{SlipRef: s.Ref, Ref: s.Call.Ref, Amount: s.Call.Amount, TaxFree: s.Call.TaxFree}
	if s.Status == SlipSent {
		out.Type, out.Number = b.lastRequest().Receipt.Type, b.Number
	} else {
		out.Key, out.Whole = s.Key, s.Call.Amount == s.Amount
	}
	return out
}

// needsSlip reports whether a slip must be issued. That waits until no other slip can stand for anything.
func (b *Book) needsSlip(f Facts) bool {
	return f.Cash > 0 && b.Number != "" && b.findSlip((*Slip).mayStand) == nil
}

// retireIfReissuing retires the slip in use if a partial cancel cannot make it right. That is so if the shop now holds
// more cash, or if the gateway would have to guess the tax-free part of the cancel.
func (b *Book) retireIfReissuing(f Facts) {
	s := b.findSlip(func(s *Slip) bool { return !s.Retired && s.Call == nil && s.standing() > 0 })
	if s == nil || b.Number == "" || !s.cancelable() {
		return
	}
	s.Retired = f.Cash > s.standing() || f.Cash < s.standing() && s.mixedTax() && !f.Gateway.SplitsCancels
}

// excess is how much of the slip must be cancelled.
func (s *Slip) excess(f Facts) money.Won {
	if s.Retired {
		return s.standing()
	}
	return max(s.standing()-f.Cash, 0)
}

// taxFreeExcess is the tax-free part of [Slip.excess].
func (s *Slip) taxFreeExcess(f Facts) money.Won {
	taxFree := (s.TaxFree - s.Cancels.TaxFree).Clamp(s.standing())
	least, most := payment.TaxFreeRange(s.excess(f), s.standing()-taxFree, taxFree)
	return min(max(taxFree-f.TaxFree, least), most)
}

func (s *Slip) cancelable() bool { return s.Key != "" && s.Cancels.Failures < maxFailures }

// mayResend reports whether another send of the slip's call is safe, and could get a new answer.
func (b *Book) mayResend(s *Slip, f Facts, at clock.Moment) bool {
	c := s.Call
	if s.Status == SlipSent && !f.Gateway.Lists && b.MayLackSlips(f) {
		return false // the lost interval may have given this issue up, and sent another
	}
	hasNumber := s.Status != SlipSent || b.Number != ""
	return c.Error == nil && hasNumber && c.Secret == f.Gateway.Secret && at.Now.Sub(c.FirstSentAt) < resendWithin
}

// lookedBeforeResend makes the resend of a cancel wait for a list that would show the earlier send. A gateway refuses a
// second issue under the same order id, but only the idempotency key stops a second partial cancel, and a gateway may
// forget that key after an error of its own.
func lookedBeforeResend(s *Slip, f Facts) bool {
	return s.Status == SlipSent || !f.Gateway.Lists || !f.SeenAt[s.Ref].Before(s.Call.LastSentAt.Add(listLag))
}
