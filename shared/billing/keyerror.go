package billing

import (
	"cmp"
	"fmt"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// A key error is a refusal of a card's billing key or customer key. One key error never shows that a card is dead.
// A wrong merchant account, a wrong import and an outage at the gateway all give that error for every card.
//
//	from an account that is not proven to be the card's own   a hold-up, and the card is put on hold
//	for an imported key, until one has paid at that account    a hold-up, with an import_key_refused case
//	otherwise                                                  a decline, which is retried on the usual days
//
// The card fails when a renewal's tries are used up, if it has had only key errors for keyRefusedFor.
const keyRefusedFor = day

// CaseImportKeyRefused is a key error for an imported card, at an account where no imported key has paid yet.
const CaseImportKeyRefused record.CaseKind = "import_key_refused"

// JudgeDecline replaces the gateway's classification of a failed charge with what that failure shows about this
// card, where "" is a hold-up. importHasPaid says whether any imported key has paid at the charge's account.
func (c *Card) JudgeDecline(a *payment.Attempt, importHasPaid bool) {
	charge, own := a.Charge, a.Merchant == c.Merchant
	switch said := charge.Decline; {
	case !said.IsKeyError():
		charge.KeyRefused = false
		if !own && said == payment.DeclineForGood {
			charge.Decline = payment.DeclineForNow
		}
	case said == payment.DeclineKeyMismatch && !c.Unproven:
		// The gateway has accepted this customer key before, so the fault is ours or the gateway's.
		charge.Decline, charge.KeyRefused = "", false
	case !own || c.Unproven && !importHasPaid:
		charge.Decline, charge.KeyRefused = "", true
	case said != payment.DeclineKeyDeleted:
		charge.Decline, charge.KeyRefused = payment.DeclineForNow, true
	}
}

// followKeyError applies a judged failure from the card's own account that leaves the card ACTIVE.
func (c *Card) followKeyError(a *payment.Attempt, at clock.Moment) {
	switch charge := a.Charge; {
	case charge.Decline.BlamesCard() && charge.KeyRefused:
		c.KeyRefusedSince = cmp.Or(c.KeyRefusedSince, a.StartedAt)
		c.closeImportCase(at)
	case charge.Decline.BlamesCard():
		c.forgetKeyErrors(at)
	case charge.KeyRefused:
		// The detail names the order and not the attempt, so that each retry does not open a resolved case again.
		orderNo, _ := payment.OrderNoOf(a.PGOrderID)
		c.Cases.Open(record.Case{Kind: CaseImportKeyRefused, OpenedAt: at.Now, Detail: fmt.Sprintf(
			"order %s is not charged: the gateway answered %s, and no imported key has paid at this account (keys %s) yet",
			orderNo, a.Failure.Code, a.Merchant)})
	}
}

func (c *Card) forgetKeyErrors(at clock.Moment) {
	c.KeyRefusedSince = time.Time{}
	c.closeImportCase(at)
}

func (c *Card) closeImportCase(at clock.Moment) {
	c.Cases.Close(record.Case{Kind: CaseImportKeyRefused}, at.Now)
}

// FailIfKeyStaysRefused follows [Card.EndCharge] if that charge was a renewal's last try. A last try that meets a
// short outage at the gateway, after declines for other reasons, leaves the card ACTIVE.
func (c *Card) FailIfKeyStaysRefused(a *payment.Attempt, at clock.Moment) {
	if c.Status == CardActive && a.Charge.KeyRefused && !c.KeyRefusedSince.IsZero() && a.StartedAt.Sub(c.KeyRefusedSince) >= keyRefusedFor {
		c.fail(a.Failure, at)
	}
}
