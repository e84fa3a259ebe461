package payment

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
)

// RefundStatus is the status of a refund.
type RefundStatus string

// The statuses of a refund.
const (
	RefundInProgress RefundStatus = "IN_PROGRESS"
	RefundCompleted  RefundStatus = "COMPLETED"
	RefundFailed     RefundStatus = "FAILED"
)

// RefundSource says who moved a refund's money.
type RefundSource string

// The sources of a refund.
const (
	SourceAPI RefundSource = "api"
	// SourceGateway was made outside hanbeon, as in the gateway's console.
	SourceGateway RefundSource = "gateway"
	// SourceManual was paid outside the gateway, as by bank transfer.
	SourceManual RefundSource = "manual"
)

// importedPrefix starts the id of every refund that is imported from a gateway. A shop's own ids must not
// start with it.
const importedPrefix = "gateway:"

// Refund is money going back from a paid order.
type Refund struct {
	RefundID    string       `store:"id"`
	PGOrderID   string       `store:"attempt"`
	Status      RefundStatus `store:"status"`
	Source      RefundSource `store:"source"`
	Amount      money.Won    `store:"amount"`
	TaxFree     money.Won    `store:"taxFree,omitempty"`
	Reason      string       `store:"reason,omitempty"`
	Operator    string       `store:"operator,omitempty"`
	RequestedAt time.Time    `store:"requestedAt"`
	RefundedAt  time.Time    `store:"refundedAt,omitempty"`

	// Ref is the id that we send to the gateway with the refund. It is also the [Tag] in the cancel's reason.
	Ref string `store:"ref,omitempty"`
	// Full is true if the refund is sent without an amount, which cancels everything that the gateway holds.
	// It is set only if a look-up has just shown that the gateway holds exactly the refund's amount.
	Full bool `store:"full,omitempty"`
	// SendOnce is true if a second send could pay twice, because the gateway has no idempotency key and the refund
	// leaves a balance. Only a look-up, a refusal of the first send or an operator settles such a refund.
	SendOnce bool `store:"sendOnce,omitempty"`
	// Requested is the amount that was asked for. It is set only if a full refund found less money left.
	// Amount is then what was really refunded.
	Requested money.Won `store:"requested,omitempty"`
	// Deferrals counts how often the gateway answered "retry later" to the only send under an idempotency
	// key. Deferred is true from such an answer until the next send.
	Deferrals int  `store:"deferrals,omitempty"`
	Deferred  bool `store:"deferred,omitempty"`
	// BalanceBefore is what the gateway held when the refund began. It is sent as a precondition, which
	// prevents a second payout even if the gateway has forgotten the idempotency key.
	BalanceBefore money.Won `store:"balanceBefore,omitempty"`
	// CancelID is the gateway's id for the cancel that paid the refund.
	CancelID string `store:"cancelId,omitempty"`
	// CanceledAt is the gateway's time for the cancel. It is set only if we found the cancel after the shop
	// had already been given RefundedAt.
	CanceledAt time.Time `store:"canceledAt,omitempty"`
	// Account is kept for resends only, and erased when the refund settles.
	Account *BankAccount `store:"account,omitempty"`
	// SentTo is the masked form of Account, and is kept after Account is erased.
	SentTo MaskedAccount `store:"to,omitempty"`
	// Errors counts the sends that the gateway answered with an error. An error that says that the id was
	// already used raises the count to its limit, at which the refund is no longer resent.
	Errors int `store:"errors,omitempty"`
	// Secret is the hash of the secret key that the refund is sent with. See [Keys].
	Secret string `store:"secret,omitempty"`
	// GivenUp is true if we ended the refund while one of its sends may still be in flight.
	GivenUp bool `store:"givenUp,omitempty"`
	// WatchUntil is set on a refund that was given up unpaid. It is cleared when a look-up that began after
	// this time gets an answer.
	WatchUntil time.Time `store:"watchUntil,omitempty"`
	// Vouched is true if an operator said that the refund was paid, and no look-up has shown its cancel yet.
	// Until a look-up does, the refund's entry is kept out of the gateway's balance. See [Order.Unconfirmed].
	Vouched bool `store:"vouched,omitempty"`
	// Unverified is true when an operator says that the gateway paid this refund and no look-up has checked
	// that yet.
	Unverified bool           `store:"unverified,omitempty"`
	Failure    *apperr.Reason `store:"failure,omitempty"`
}

// Key returns the idempotency key for the next send. A new key could pay a partial refund twice, so the key
// changes only after a deferral. The gateway has then paid nothing under the old key, and would replay "retry
// later" for it for ever.
func (r *Refund) Key() string {
	if r.Deferrals == 0 {
		return r.Ref
	}
	return r.Ref + "-" + strconv.Itoa(r.Deferrals)
}

// RefundRequest is a shop's request for a refund.
type RefundRequest struct {
	RefundID string
	Amount   money.Won
	// TaxFree may be nil if only one split is possible.
	TaxFree  *money.Won
	Reason   string
	Operator string
	Account  *BankAccount
	Manual   bool
	// ExpectedRefunded, if set, is the order's refunded total as the caller saw it when deciding on this
	// refund. If the total differs after the look-up, the request is refused, because somebody else may already
	// have made the refund that the caller means.
	ExpectedRefunded *money.Won
}

// Check validates the request. The error names the first invalid field.
func (r RefundRequest) Check() error {
	switch {
	case strings.HasPrefix(r.RefundID, importedPrefix):
		return apperr.Invalidf("refundId must not start with %q", importedPrefix)
	case r.Manual && strings.TrimSpace(r.Operator) == "":
		return apperr.Invalidf("operator is required for a manual refund")
	case r.ExpectedRefunded != nil && *r.ExpectedRefunded < 0:
		return apperr.Invalidf("expectedRefundedAmount must not be negative")
	}
	return cmp.Or(
		checkKey("refundId", r.RefundID, maxID),
		money.CheckAmounts(r.Amount, *cmp.Or(r.TaxFree, new(money.Won))),
		checkText("reason", r.Reason, maxText),
		checkLength("operator", r.Operator, maxID),
		r.Account.check(),
	)
}

// Err returns the answer to the refund request, which is nil if the refund was paid.
func (r *Refund) Err() error {
	switch r.Status {
	case RefundCompleted:
		return nil
	case RefundFailed:
		detail := "the gateway refused the refund; another try needs a new refundId"
		if r.TakenBack() {
			detail = "an operator has taken the refund back, since it was never paid; another try needs a new refundId"
		} else if r.GivenUp {
			detail = "the refund could not be made, and is watched in case the gateway pays it late; wait before trying a new refundId"
		}
		return &apperr.Error{Code: apperr.CodeRefundRefused, Detail: detail, Gateway: *r.Failure}
	default:
		if r.SendOnce {
			return apperr.Errorf(apperr.CodeOutcomeUnknown,
				"the outcome is not known yet, and this gateway could pay a second send too; ask again with this request, or follow the case that opens if the gateway never shows the refund")
		}
		return apperr.ErrUnknown
	}
}

// CheckRepeat returns nil if req repeats the request that made the refund.
func (r *Refund) CheckRepeat(req RefundRequest) error {
	wasManual, wasCutShort := r.Ref == "", r.Requested != 0
	sameAmount := req.Amount == cmp.Or(r.Requested, r.Amount)
	sameTaxFree := req.TaxFree == nil || *req.TaxFree == r.TaxFree || wasCutShort
	sameAccount := req.Account == nil || r.Account == nil || req.Account.sameAs(r.Account)
	if sameAmount && sameTaxFree && sameAccount && req.Reason == r.Reason && req.Manual == wasManual {
		return nil
	}
	return apperr.Errorf(apperr.CodeIdempotencyMismatch, "refundId was already used for a different refund")
}

// Refund returns the refund with that id, or nil.
func (o *Order) Refund(refundID string) *Refund {
	return find(o.Refunds, func(r *Refund) bool { return r.RefundID == refundID })
}

// UnsettledRefund returns the one refund whose outcome is unknown, or nil.
func (o *Order) UnsettledRefund() *Refund {
	return find(o.Refunds, func(r *Refund) bool { return r.Status == RefundInProgress })
}

func (o *Order) refunding(a *Attempt) bool {
	r := o.UnsettledRefund()
	return r != nil && r.PGOrderID == a.PGOrderID
}

// addRefundEntry adds a paid refund to the ledger.
func (o *Order) addRefundEntry(r *Refund, when time.Time, byHand bool) {
	o.addEntry(o.Attempt(r.PGOrderID), Entry{Kind: EntryRefund, Amount: -r.Amount, TaxFree: -r.TaxFree, At: when, RefundID: r.RefundID, ByHand: byHand, Sale: true})
}

// addCancelEntry adds a refund that the gateway has paid, with the parts that its cancel states.
func (o *Order) addCancelEntry(r *Refund, when time.Time, c Cancel) {
	o.addRefundEntry(r, when, false)
	e := &o.Entries[len(o.Entries)-1]
	e.TaxExempt, e.Points = -c.TaxExempt.Clamp(r.Amount), -c.Points.Clamp(r.Amount)
}
