package actor

import (
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
)

// ErrNeedsApproval refuses a refund that a member may not make alone. Package approvals can ask a second member.
var ErrNeedsApproval = apperr.Errorf(apperr.CodeForbidden, "this is above your refund limit, so a second member must approve it")

// WithRefundLimit returns the actor with a limit on what they may refund of one order alone. nil means no limit.
func (a Actor) WithRefundLimit(limit *money.Won) Actor {
	a.refundLimit = limit
	return a
}

// CheckRefundLimit returns [ErrNeedsApproval] unless the actor may pay out an amount of an order. earlier is what they
// have paid out of that order before.
func (a Actor) CheckRefundLimit(amount, earlier money.Won) error {
	switch {
	case a.requester != "" && amount != a.approved:
		return ErrNeedsApproval // a look-up has changed the sum since the approver saw it
	case a.refundLimit != nil && earlier+amount > *a.refundLimit:
		return ErrNeedsApproval
	}
	return nil
}

// Approving returns the actor who carries out a request that a has approved. The refund is recorded as the requester's,
// and the staff log gets both names. A limit only says what one member may do alone, so neither member's limit applies.
func (a Actor) Approving(requester string, amount money.Won) Actor {
	a.requester, a.approved, a.refundLimit = requester, amount, nil
	return a
}
