package simulator

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file has the API's JSON of an order. The oracle declares these types itself, with plain strings for states, so
// that it reads an order as a shop does.

// orderJSON is an order as GET /orders/{orderNo} returns it.
type orderJSON struct {
	ExpiresAt                       time.Time
	OrderNo, Status, SubscriptionID string
	Amount, RefundedAmount          int64
	Attempts                        []attemptJSON
	Refunds                         []refundJSON
	Entries                         []entryJSON
	Cases                           []caseJSON
	Events                          []eventJSON
	CashReceipt                     receiptJSON
	Escrow                          struct{ Status, TrackingNumber string }
}

type receiptJSON struct {
	ReceiptID, Status, IssuedBy, IssueNumber string
	Amount                                   int64
}

type attemptJSON struct {
	PGOrderID, Status, Gateway, PaymentKey, ChargeID string
	Reversal                                         *struct{ Status string }
}

type refundJSON struct {
	RefundID, Status, Source string
	Amount, RequestedAmount  int64
	RequestedAt, RefundedAt  time.Time
	GatewayCode              string
}

// endedUnpaid reports whether the record says that the gateway did not pay the refund.
func (f refundJSON) endedUnpaid() bool { return f.Status == "FAILED" || f.Source == "manual" }

func (f refundJSON) takenBack() bool { return f.GatewayCode == "TAKEN_BACK" }

type entryJSON struct {
	EntryID, Kind, At, Via, Reverses, PGOrderID, RefundID string
	Amount, TaxFreeAmount                                 int64
	Sale, Unconfirmed                                     bool
}

type caseJSON struct {
	OrderNo, Kind, PGOrderID, Detail string
	OpenedAt, ClosedAt               time.Time
	Number                           int
	Findings                         []string
	Assessment                       assessmentJSON
	Resolution                       *resolutionJSON
	TransferAmount                   int64
}

type assessmentJSON struct {
	Situation, Advice string
	OwedAmount        int64
	Options           []struct{ Finding string }
}

type resolutionJSON struct{ Finding, Operator string }

// namesRefund reports whether the case's text names a refund.
func (c caseJSON) namesRefund(f refundJSON) bool {
	return strings.Contains(c.Detail, strconv.Quote(f.RefundID))
}

func (c caseJSON) isOpen() bool { return c.ClosedAt.IsZero() }

// reachedPerson is false for a case that closed by itself.
func (c caseJSON) reachedPerson() bool { return c.isOpen() || c.Resolution != nil }

type eventJSON struct {
	ID, Type  string
	Timestamp time.Time
	Data      struct {
		Sequence       int
		OrderStatus    string
		RefundID       string
		RefundedAmount int64
	}
}

// hasOpenCase reports whether an attempt has an open case of that kind.
func (r orderJSON) hasOpenCase(kind, pgOrderID string) bool {
	return slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.Kind == kind && c.PGOrderID == pgOrderID && c.isOpen() })
}

// toldPerson is like hasOpenCase, but also counts a case that an operator has resolved.
func (r orderJSON) toldPerson(kind, pgOrderID string) bool {
	return slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.Kind == kind && c.PGOrderID == pgOrderID && c.reachedPerson() })
}

func (r orderJSON) attempt(pgOrderID string) *attemptJSON {
	if i := slices.IndexFunc(r.Attempts, func(a attemptJSON) bool { return a.PGOrderID == pgOrderID }); i >= 0 {
		return &r.Attempts[i]
	}
	return nil
}

func (r orderJSON) refund(refundID string) *refundJSON {
	if i := slices.IndexFunc(r.Refunds, func(f refundJSON) bool { return f.RefundID == refundID }); i >= 0 {
		return &r.Refunds[i]
	}
	return nil
}

// resolvedAs reports whether an operator resolved a case that names the refund with that finding.
func (r orderJSON) resolvedAs(finding string, f refundJSON) bool {
	return slices.ContainsFunc(r.Cases, func(c caseJSON) bool {
		return c.namesRefund(f) && c.Resolution != nil && c.Resolution.Finding == finding
	})
}

// vouched reports whether a refund was first recorded as paid on an operator's word.
func (r orderJSON) vouched(f refundJSON) bool {
	return slices.ContainsFunc(r.Entries, func(e entryJSON) bool { return e.RefundID == f.RefundID && e.Unconfirmed })
}

func (r orderJSON) attemptCount(status string) int {
	return count(r.Attempts, func(a attemptJSON) bool { return a.Status == status })
}

func (r orderJSON) hasUnknownRefund() bool {
	return slices.ContainsFunc(r.Refunds, func(f refundJSON) bool { return f.Status == "IN_PROGRESS" })
}

// shownByGateway reports whether the record says that the gateway has shown an entry's money. It is false for
// money paid by hand, for an operator's word that no look-up has confirmed, and for the corrections of both.
func (r orderJSON) shownByGateway(e entryJSON) bool {
	if i := slices.IndexFunc(r.Entries, func(wrong entryJSON) bool { return wrong.EntryID == e.Reverses }); i >= 0 && e.Kind == "correction" {
		e = r.Entries[i]
	}
	return e.Via == "gateway" && !e.Unconfirmed
}

// sumEntries adds up the entries of an attempt that match.
func (r orderJSON) sumEntries(pgOrderID string, match func(entryJSON) bool) (total int64) {
	for _, e := range r.Entries {
		if e.PGOrderID == pgOrderID && match(e) {
			total += e.Amount
		}
	}
	return total
}

// refunded sums the COMPLETED refunds from those sources.
func (r orderJSON) refunded(sources ...string) (sum int64) {
	for _, f := range r.Refunds {
		if f.Status == "COMPLETED" && slices.Contains(sources, f.Source) {
			sum += f.Amount
		}
	}
	return sum
}

// endedAt returns when hanbeon recorded a refund's outcome, or otherwise if it has none.
func (r orderJSON) endedAt(f refundJSON, otherwise time.Time) time.Time {
	for _, e := range r.Events {
		if (e.Type == "refund.completed" || e.Type == "refund.failed") && e.Data.RefundID == f.RefundID {
			return e.Timestamp
		}
	}
	return otherwise
}

// recordOf finds an order. It returns the zero value if the order is not among the records.
func recordOf(records []orderJSON, orderNo string) orderJSON {
	if i := slices.IndexFunc(records, func(r orderJSON) bool { return r.OrderNo == orderNo }); i >= 0 {
		return records[i]
	}
	return orderJSON{}
}
