// Package approval is the stored request for a second member's approval of a refund. Its use cases are in package approvals,
// which the function that closes expired requests does not need to link.
package approval

import (
	"errors"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// Life is how long a request can be approved. It spans a weekend.
const Life = 4 * 24 * time.Hour

// Status is the stored status of a request.
type Status string

// The statuses of a request.
const (
	Pending   Status = "pending"
	Approved  Status = "approved"
	Rejected  Status = "rejected"
	Withdrawn Status = "withdrawn"
	// Lapsed is a request that could no longer be approved, and that hanbeon has closed.
	Lapsed Status = "lapsed"
)

var lifecycle = record.Lifecycle[Status, struct{}]{
	{From: Pending, To: Approved}, {From: Pending, To: Rejected}, {From: Pending, To: Withdrawn}, {From: Pending, To: Lapsed},
}

// Obstacle says why a pending request can no longer be approved.
type Obstacle string

// The obstacles.
const (
	Expired Obstacle = "expired"
	// OrderChanged means that the order has had a refund or a take-back since the request, or that its case has changed.
	OrderChanged Obstacle = "order_changed"
	// RequesterGone means that the requester was removed, or may no longer refund.
	RequesterGone Obstacle = "requester_gone"
	// Restored means that the request is from a backup, so it may have been approved in the interval that was lost.
	Restored Obstacle = "restored"
)

// Terms say what a request asks for: a refund, or that a case is resolved as paid by hand.
type Terms struct {
	Amount money.Won `store:"amount"`
	Reason string    `store:"reason"`
	// Manual is true if staff transfer the money themselves, which they must not do before the approval.
	Manual bool `store:"manual,omitempty"`
	// Case is the number of the case to resolve. It is 0 for a refund, and the other fields are only a refund's.
	Case int `store:"case,omitempty"`

	RefundID string                `store:"refundId,omitempty"`
	TaxFree  money.Won             `store:"taxFree,omitempty"`
	SendTo   payment.MaskedAccount `store:"to,omitempty"`
	// Refunds and Refunded are the order's number of refunds and its refunded total, as the requester saw them.
	Refunds  int       `store:"refunds,omitempty"`
	Refunded money.Won `store:"refunded,omitempty"`
	// CancelSubscription is when the requester wants the order's subscription canceled, or "" to keep it.
	CancelSubscription string `store:"cancelSubscription,omitempty"`
}

// Request is an order's latest request for approval. The staff log has the earlier requests.
type Request struct {
	record.Header

	OrderNo string `store:"orderNo"`
	// Number counts the order's requests. A decision names the number that its page showed, so that it never
	// applies to a later request.
	Number      int       `store:"number"`
	Status      Status    `store:"status"`
	RequestedBy string    `store:"requestedBy"`
	RequestedAt time.Time `store:"requestedAt"`
	Terms       Terms     `store:"terms"`
	// Account is the buyer's bank account. It is erased when the request stops being pending.
	Account *payment.BankAccount `store:"account,omitempty"`

	// DecidedBy is empty for a lapsed request.
	DecidedBy string    `store:"decidedBy,omitempty"`
	DecidedAt time.Time `store:"decidedAt,omitempty"`
	// Note is the reason that was given for a rejection.
	Note string `store:"note,omitempty"`
	// Obstacle is stored when the request lapses. For a pending request, the use case works it out at each read.
	Obstacle Obstacle `store:"obstacle,omitempty"`
}

// ID returns the order's number.
func (r *Request) ID() string { return r.OrderNo }

// Clone returns a copy that can be changed without touching r. An account is never changed in place.
func (r *Request) Clone() *Request {
	c := *r
	c.Header = r.Copy()
	return &c
}

// Check returns the first invariant that the request breaks.
func (r *Request) Check(before *Request) error {
	switch {
	case r.Status != Pending && r.Account != nil:
		return errors.New("a closed request keeps a bank account")
	case r.Status == Approved && r.DecidedBy == r.RequestedBy:
		return errors.New("a member approved their own request")
	case r.Number != before.Number:
		return nil // a new request has replaced the earlier request
	}
	return lifecycle.Check(before.Status, r.Status)
}

// Waiting reports whether the request can still be approved.
func (r *Request) Waiting() bool { return r.Status == Pending && r.Obstacle == "" }

// StillPending reports whether the order's latest request is the one with that number, and is pending.
func (r *Request) StillPending(number int) bool { return r.Number == number && r.Status == Pending }

// ExpiresAt is when the request can no longer be approved.
func (r *Request) ExpiresAt() time.Time { return r.RequestedAt.Add(Life) }

// Close ends a pending request, and erases its bank account.
func (r *Request) Close(to Status, by string, now time.Time) {
	r.Status, r.DecidedBy, r.DecidedAt, r.Account = to, by, now, nil
}

// Lapse closes a pending request that can no longer be approved.
func (r *Request) Lapse(obstacle Obstacle, now time.Time) {
	r.Close(Lapsed, "", now)
	r.Obstacle = obstacle
}

// RefundRequest returns the refund that the request asks for.
func (r *Request) RefundRequest() payment.RefundRequest {
	t := r.Terms
	return payment.RefundRequest{
		RefundID: t.RefundID, Amount: t.Amount, TaxFree: &t.TaxFree, Reason: t.Reason, Manual: t.Manual, Account: r.Account, ExpectedRefunded: &t.Refunded,
	}
}

// Fits reports whether the order is still as the requester saw it.
func (t Terms) Fits(o *payment.Order) bool {
	if t.Case == 0 {
		return len(o.Refunds) == t.Refunds && o.Refunded() == t.Refunded
	}
	return TransferOffered(o, t.Case) == t.Amount
}

// RecordedIn reports whether the order has the refund, or a resolution of the case.
func (t Terms) RecordedIn(o *payment.Order) bool {
	if t.Case == 0 {
		return o.Refund(t.RefundID) != nil
	}
	c := o.Cases.Find(t.Case)
	return c != nil && c.Resolution != nil
}

// TransferOffered returns the sum that resolving a case as paid by hand would record, or 0 if the case does not offer that.
func TransferOffered(o *payment.Order, number int) money.Won {
	c := o.Cases.Find(number)
	if c == nil || !c.IsOpen() {
		return 0
	}
	option, _ := o.Assess(*c).Option(payment.FindingPaidByHand)
	return option.Transfer
}
