package autopay

import (
	"cmp"
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
)

// ImportCheck is what importing some members would do.
type ImportCheck struct {
	// Livemode says whether the keys for saved cards are live.
	Livemode bool
	// Members is in the order of the request.
	Members []MemberCheck
}

// MemberCheck is what importing one member would do.
type MemberCheck struct {
	// SubscriptionID is set if the member is already imported.
	SubscriptionID string
	// CardID is set if the billing key is already a card, which a new subscription then uses.
	CardID string
	// ReplaceKeysOf is the reference of that card, if it must first be given the member's keys.
	ReplaceKeysOf string
	// OtherReferences lists the customer's live subscriptions that do not stand in the way.
	OtherReferences []string
	Problems        []billing.ImportProblem
}

// CheckImport finds what would refuse the import of each member, and imports nothing. With replaceKeys, keys
// that differ from an earlier import's are taken as a correction.
func (svc Service) CheckImport(ctx context.Context, by actor.Actor, members []billing.ImportedMember, replaceKeys bool) (ImportCheck, error) {
	if err := by.Require(actor.Support); err != nil {
		return ImportCheck{}, err
	} else if len(members) > billing.MaxImportCheck {
		return ImportCheck{}, apperr.Invalidf("members has %d entries; the limit is %d", len(members), billing.MaxImportCheck)
	}
	g, err := svc.accountForNewCards(ctx)
	if err != nil {
		return ImportCheck{}, err
	}
	const atOnce = 16
	checker := importChecker{Service: svc, keys: g.Capabilities().Keys, replaceKeys: replaceKeys}
	errs := make([]error, len(members))
	check := ImportCheck{Livemode: checker.keys.Livemode, Members: make([]MemberCheck, len(members))}
	svc.Cards.Host.Each(len(members), atOnce, func(i int) { errs[i] = checker.check(ctx, members[i], &check.Members[i]) })
	return check, cmp.Or(errs...)
}

type importChecker struct {
	Service
	keys        payment.Keys
	replaceKeys bool
}

func (c importChecker) check(ctx context.Context, m billing.ImportedMember, check *MemberCheck) error {
	if invalid := m.Check(); invalid != nil {
		check.Problems = []billing.ImportProblem{billing.ImportProblemOf(invalid)}
		return nil // an invalid member is a finding, and the others are still checked
	}
	// The subscription is read first. Its card is older, so the card is then sure to be found.
	found, err := c.subscriptionsWith(ctx, m.Reference)
	if err != nil {
		return err
	}
	holder, own, err := c.cardsOf(ctx, m, found)
	if err != nil {
		return err
	}
	if corrected := m.Corrected(own, holder, c.Cards.Moment()); corrected != nil {
		holder = corrected
		if c.replaceKeys {
			check.ReplaceKeysOf = own.Reference
		} else {
			check.Problems = append(check.Problems, m.ProblemWithKeysOf(own))
		}
	}
	if holder != nil {
		check.CardID = holder.CardID
	}

	// This comes before the date's check, because an imported member's paidThrough passes in the normal course.
	if len(found) > 0 {
		check.Problems = append(check.Problems, m.ProblemsWithEarlier(found[0], holder, c.keys)...)
		if len(check.Problems) == 0 {
			check.SubscriptionID = found[0].SubscriptionID
		}
		return nil
	}
	if refusal := billing.CheckPaidThrough(m.PaidThrough, c.Cards.Moment().Now); refusal != nil {
		check.Problems = append(check.Problems, billing.ImportProblemOf(refusal))
	}
	check.Problems = append(check.Problems, m.ProblemsWithCards(holder, own, c.keys)...)
	return c.checkOtherSubscriptionsOf(ctx, m, check)
}

// cardsOf returns the card that holds the member's billing key, and the card that the member's reference leads to.
// Either may be nil. found has the subscription with that reference, if there is one.
func (c importChecker) cardsOf(ctx context.Context, m billing.ImportedMember, found []*billing.Subscription) (holder, own *billing.Card, err error) {
	if holder, err = c.cardHolding(ctx, BillingKeyClaim(m.BillingKey)); err != nil {
		return nil, nil, err
	} else if holder != nil && !holder.HoldsKey(m.BillingKey) {
		holder = nil
	}
	switch {
	case len(found) == 0:
		own, err = c.cardHolding(ctx, cardReference(m.Reference))
	case holder != nil && holder.CardID == found[0].CardID:
		own = holder
	case found[0].CardID != "":
		own, err = c.Cards.Get(ctx, found[0].CardID)
	}
	return holder, own, err
}

func (t Tables) checkOtherSubscriptionsOf(ctx context.Context, m billing.ImportedMember, check *MemberCheck) error {
	return t.eachSubscriptionOf(ctx, m.CustomerID, func(s *billing.Subscription) {
		if s.Status() == billing.Ended {
			return
		}
		if problems := m.ProblemsWithOther(s, t.Subscriptions.Moment()); len(problems) > 0 {
			check.Problems = append(check.Problems, problems...)
		} else if !m.Repeats(s.Product, s.Name) { // the import replaces a join that nobody finished
			check.OtherReferences = append(check.OtherReferences, s.Reference)
		}
	})
}
