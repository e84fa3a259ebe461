package billing

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// A card is on hold while no configured merchant account is known to be its own. Somebody may have set the wrong
// keys by mistake, so a hold destroys nothing:
//
//	at once              charges wait, and a card_account case rings the alarm
//	after failAfter      the card is FAILED, so that the shop asks for a new card. If nothing shows that the account
//	                     is another, that also needs an operator to have closed the case
//	until restoreWithin  the card becomes ACTIVE again if its account comes back
const (
	failAfter     = 14 * day
	restoreWithin = failAfter + 30*day
	// newCardWithin is how long a subscription waits for a new card after its card has failed in this way.
	newCardWithin = 7 * day

	shortestAccountGap = 15 * time.Minute
	longestAccountGap  = 6 * time.Hour
)

var accountGone = apperr.Reason{Code: "MERCHANT_ACCOUNT_GONE", Message: "가맹점의 결제 계정이 바뀌어 카드를 다시 등록해야 합니다."}

func isAccountGone(why *apperr.Reason) bool { return why != nil && why.Code == accountGone.Code }

// Account is the configured merchant account that is most likely to be a card's own.
type Account struct {
	// Keys is the hash of the account's keys.
	Keys     string
	Standing payment.Standing
	// Assumed is true for an imported card if no imported key has paid at its account yet. The card is then charged
	// at the account for new cards, whichever that is, so that setting the right keys is enough to fix a wrong import.
	Assumed bool
}

// caseKey is the Key of a card_account case: the keys that an operator may declare to be the card's own, or "".
func (a Account) caseKey() string { return a.Standing.Declarable(a.Keys) }

// StandingFor returns how far the account's answer to a deletion can be trusted. An assumed account may only be the
// wrong one, so its "no such key" does not show that the key is gone.
func (a Account) StandingFor(deletion payment.Answer) payment.Standing {
	if a.Assumed && deletion.Verdict != payment.Found {
		return payment.StandingUnproven
	}
	return a.Standing
}

// ServedBy reports whether the card may be charged at that account. An operator's word is enough, until the
// account says that it does not know the billing key.
func (c *Card) ServedBy(account Account) bool {
	return account.Standing == payment.StandingProven || account.Standing == payment.StandingDeclared && account.Keys != c.UnknownAt
}

// FollowAccount records which account was found for the charge of an order, and reports whether the card must be
// stored. It ends the card's hold if the account serves the card, and otherwise starts a hold.
func (c *Card) FollowAccount(account Account, orderNo string, at clock.Moment) (changed bool) {
	switch {
	case c.Status != CardActive || account.Standing == payment.StandingUnknown:
		return false
	case c.ServedBy(account):
		return c.endHold(account, at)
	default:
		return c.hold(account, "order "+orderNo, at)
	}
}

// endHold ends the card's hold. The card moves to the account's keys only if they are proven, so that Merchant always
// names keys that are the card's own.
func (c *Card) endHold(account Account, at clock.Moment) (changed bool) {
	changed = c.closeAccountCases(at, nil) || !c.HeldSince.IsZero()
	c.HeldSince, c.UnknownAt = time.Time{}, ""
	if account.Standing == payment.StandingProven && c.Merchant != account.Keys {
		c.Merchant, changed = account.Keys, true
	}
	return changed
}

// hold opens a card_account case. The detail names what was not charged, so that the charge of a later order opens
// a resolved case again.
func (c *Card) hold(account Account, uncharged string, at clock.Moment) (changed bool) {
	if changed = c.HeldSince.IsZero(); changed {
		c.HeldSince, c.TryAt = at.Now, at.Now.Add(at.Scaled(shortestAccountGap))
	}
	opening := record.Case{Kind: payment.CaseCardAccount, Key: account.caseKey(), Detail: c.describeHold(account, uncharged), OpenedAt: at.Now}
	// The keys may have changed again since an earlier case was opened. Close that case, because resolving it
	// as same_account would approve keys that are no longer in use.
	closed := c.closeAccountCases(at, &opening)
	return c.Cases.Open(opening) || closed || changed
}

func (c *Card) describeHold(account Account, uncharged string) string {
	var why string
	switch account.Standing {
	case payment.StandingDisproved:
		why = fmt.Sprintf("the present keys (%s) are of another account;", account.Keys)
	case payment.StandingDeclared:
		why = fmt.Sprintf("the present keys (%s), which were declared the same account, do not know its billing key;", account.Keys)
	default:
		why = fmt.Sprintf("no payment shows whether the present keys (%s) are of the same account; if this case is only noted,", account.Keys)
	}
	return fmt.Sprintf("%s is not charged: the card belongs to other keys (%s), and %s the card fails on %s, and its subscriptions end a week later",
		uncharged, c.Merchant, why, c.HeldSince.Add(failAfter).In(clock.KST).Format(time.DateTime+" MST"))
}

// closeAccountCases closes the open card_account cases, except a case with the same Key as keep, which may be nil.
func (c *Card) closeAccountCases(at clock.Moment, keep *record.Case) (closedAny bool) {
	for i := range c.Cases {
		if each := &c.Cases[i]; each.IsOpen() && isAccountCase(*each) && (keep == nil || each.Key != keep.Key) {
			each.ClosedAt, closedAny = at.Now, true
		}
	}
	return closedAny
}

// AwaitsAccount reports whether the card's scheduled work is to look for its account again.
func (c *Card) AwaitsAccount() bool {
	return !c.TryAt.IsZero() && (c.Status == CardActive || c.Status == CardFailed && isAccountGone(c.Failure))
}

// RecheckAccount is the scheduled work of a card that awaits its account. It fails the card, restores it, or
// plans the next check. A gateway that gives no answer never fails a card.
func (c *Card) RecheckAccount(account Account, at clock.Moment) {
	if c.ServedBy(account) {
		c.endHold(account, at)
		if c.Status == CardFailed {
			c.Failure = nil
			c.move(CardActive, at)
		}
		return
	}
	c.HeldSince = cmp.Or(c.HeldSince, at.Now)
	c.TryAt = at.BackOff(c.HeldSince, at.Scaled(shortestAccountGap), longestAccountGap)
	failAt := c.HeldSince.Add(failAfter)
	switch {
	case c.Status == CardFailed:
		if at.Now.Sub(c.HeldSince) >= restoreWithin {
			c.TryAt = time.Time{}
		}
	case account.Standing == payment.StandingUnknown:
		// Nothing new is known, so only the next check is planned.
	case at.Now.Before(failAt):
		c.TryAt = clock.Earliest(c.TryAt, failAt)
		c.updateHoldCase(account, at)
	case account.Standing == payment.StandingUnproven && !c.holdWasAccepted():
		c.updateHoldCase(account, at)
	default:
		c.fail(new(accountGone), at)
	}
}

// updateHoldCase opens a case if the hold has none, as after an operator has taken a same_account finding back. It also
// replaces an open case that is about other keys than the present keys.
func (c *Card) updateHoldCase(account Account, at clock.Moment) {
	open := c.Cases.FindOpen(isAccountCase)
	missing, outdated := open == nil && !c.holdWasAccepted(), open != nil && open.Key != account.caseKey()
	if missing || outdated {
		c.hold(account, "the card", at)
	}
}

func isAccountCase(c record.Case) bool { return c.Kind == payment.CaseCardAccount }

// holdWasAccepted reports whether an operator has closed the case of the present hold, and left the card on hold.
func (c *Card) holdWasAccepted() bool {
	return c.Cases.FindOpen(isAccountCase) == nil && slices.ContainsFunc(c.Cases, func(each record.Case) bool {
		return isAccountCase(each) && each.Resolution != nil && each.Resolution.Finding == payment.FindingNoted && !each.ClosedAt.Before(c.HeldSince)
	})
}

// StopAwaitingAccount ends the scheduled checks of a card whose hold has ended, and reports whether it did. The
// caller must first have resumed the card's subscriptions.
func (c *Card) StopAwaitingAccount() bool {
	stop := c.AwaitsAccount() && c.Status == CardActive && c.HeldSince.IsZero()
	if stop {
		c.TryAt = time.Time{}
	}
	return stop
}

// ResumeOnRestoredCard charges the unpaid period at once, if the subscription is only waiting for a new card
// because this card's account was gone. It reports whether the subscription changed.
func (s *Subscription) ResumeOnRestoredCard(card *Card, at clock.Moment) bool {
	waits := s.CardID == card.CardID && isAccountGone(s.Renewal.Failure) && !s.Renewal.GiveUpAt.IsZero()
	return waits && s.ChangeCard(card, at) == nil
}
