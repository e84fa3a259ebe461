package billing

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// MaxImportCheck is how many members one request may check.
const MaxImportCheck = 100

// placeholderCardID stands in for a card that is not imported yet.
var placeholderCardID = CardPrefix + strings.Repeat("A", 26)

// ImportedMember is a member of an earlier system: a billing key, and the subscription that is to be charged on it.
type ImportedMember struct {
	Plan
	// Reference is the subscription's. A new card gets it too.
	Reference, CustomerID, Product string
	BillingKey, CustomerKey        string
	// PaidThrough is the time of the first charge. BillingDay is as [Calendar.Day].
	PaidThrough time.Time
	BillingDay  int
}

// ImportProblem is a reason why a member cannot be imported. Detail quotes none of the member's text, since a
// billing key may be in the wrong field.
type ImportProblem struct {
	Field, Detail string
}

// ImportProblemOf converts a validation error, whose message starts with the name of its field.
func ImportProblemOf(err error) ImportProblem {
	detail := err.Error()
	if public, ok := errors.AsType[*apperr.Error](err); ok {
		detail = public.Detail
	}
	field, _, _ := strings.Cut(detail, " ")
	return ImportProblem{Field: field, Detail: detail}
}

// CardTerms returns the request that imports the member's card.
func (m ImportedMember) CardTerms() ImportTerms {
	return ImportTerms{Reference: m.Reference, CustomerID: m.CustomerID, BillingKey: m.BillingKey, CustomerKey: m.CustomerKey}
}

func (m ImportedMember) termsOn(cardID string) Terms {
	return Terms{Plan: m.Plan, Reference: m.Reference, Product: m.Product, CardID: cardID, PaidThrough: m.PaidThrough, BillingDay: m.BillingDay}
}

// Check validates the member as the two requests of its import will. The error names the first invalid field.
func (m ImportedMember) Check() error {
	if m.PaidThrough.IsZero() {
		return apperr.Invalidf("paidThrough is required")
	}
	return cmp.Or(m.CardTerms().Check(), m.termsOn(placeholderCardID).Check())
}

// CheckPaidThrough refuses an import whose first charge is not in the next two years.
func CheckPaidThrough(paidThrough, now time.Time) error {
	switch {
	case !paidThrough.After(now):
		return apperr.Invalidf("paidThrough must be in the future; it has passed, so the earlier system may have charged the next period")
	case paidThrough.After(now.Add(longestGap)):
		return apperr.Invalidf("paidThrough must be in the future, and at most two years off")
	}
	return nil
}

// Repeats reports whether the member's subscription looks like another subscription of the same customer, which has
// that product and order name. The products decide. If either has no product, the names decide.
func (m ImportedMember) Repeats(product, name string) bool {
	if m.Product != "" && product != "" {
		return m.Product == product
	}
	return m.Name == name
}

// ProblemsWithEarlier compares the member with the subscription that has its reference. It returns nothing if the
// member is already imported. card holds the member's billing key, or is nil.
func (m ImportedMember) ProblemsWithEarlier(s *Subscription, card *Card, keys payment.Keys) (problems []ImportProblem) {
	mustMatch := func(field string, same bool, had string) {
		if !same {
			problems = append(problems, ImportProblem{field, fmt.Sprintf("%s differs from subscription %s, which was imported with %s", field, s.SubscriptionID, had)})
		}
	}
	taken := func(why string) []ImportProblem {
		return []ImportProblem{{"reference", fmt.Sprintf("reference belongs to subscription %s, which %s", s.SubscriptionID, why)}}
	}
	switch {
	case s.CustomerID != m.CustomerID:
		return taken("is another customer's")
	case keys.Livemode && !s.Livemode:
		return taken("was made with test keys and cannot be charged on a live stack; cancel that subscription, and use another reference")
	case card != nil && card.CustomerID != m.CustomerID && card.Unproven:
		return []ImportProblem{{"billingKey", fmt.Sprintf("billingKey belongs to card %s, which is another customer's and has never paid; "+
			"if two members' keys were swapped, run --replace-keys twice, first with made-up keys in both rows", card.CardID)}}
	case card != nil && card.CustomerID != m.CustomerID:
		return m.ProblemsWithCards(card, nil, keys)
	case card != nil && card.CustomerKey == m.CustomerKey && s.CheckSameTerms(m.termsOn(card.CardID)) == nil:
		return nil
	case len(s.Phases) < 2 || s.Phases[0].Kind != PhaseImported:
		return taken("was not imported")
	}
	// The request differs from the first. That is harmless if the subscription was given this card or product since.
	first := s.Phases[0].Plan
	mustMatch("billingKey", card != nil, "another key")
	mustMatch("customerKey", card == nil || card.CustomerKey == m.CustomerKey, "another customerKey")
	mustMatch("amount", first.Amount == m.Amount, first.Amount.Grouped()+" won")
	mustMatch("taxFreeAmount", first.TaxFree == m.TaxFree, first.TaxFree.Grouped()+" won")
	mustMatch("orderName", first.Name == m.Name, "another name")
	mustMatch("interval", first.Interval == m.Interval, string(first.Interval))
	mustMatch("product", s.Product == m.Product, "another product, or none")
	mustMatch("paidThrough", s.StartsAt.Equal(m.PaidThrough),
		"its first charge at "+inKorea(s.StartsAt)+"; if the earlier system has charged the member again, extend the subscription")
	mustMatch("billingDay", s.Phases[1].Day == m.BillingDay, "another billingDay, or none")
	return problems
}

// Corrected returns a copy of own with the member's keys, if own has other keys that can still be replaced. Otherwise
// it returns nil. own is the card that the member's reference leads to, and holder has the member's billing key.
// Either may be nil.
func (m ImportedMember) Corrected(own, holder *Card, at clock.Moment) *Card {
	if own == nil || holder != nil && (holder.CardID != own.CardID || holder.CustomerKey == m.CustomerKey) {
		return nil
	}
	corrected := own.Clone()
	corrected.OpenCharges = nil // an open charge only delays the replacement
	if corrected.ReplaceKeys(m.CardTerms(), at) != nil {
		return nil
	}
	return corrected
}

// ProblemWithKeysOf describes the difference from a card that [ImportedMember.Corrected] can correct.
func (m ImportedMember) ProblemWithKeysOf(own *Card) ImportProblem {
	field := "billingKey"
	if own.BillingKey == m.BillingKey {
		field = "customerKey"
	}
	return ImportProblem{field, fmt.Sprintf("%s differs from card %s, which was imported earlier; hanbeon import --replace-keys corrects the card", field, own.CardID)}
}

// ProblemsWithCards returns why a new subscription cannot have the card that holds the member's billing key, or a new
// card if there is none. own has the member's reference. Either card may be nil.
func (m ImportedMember) ProblemsWithCards(card, own *Card, keys payment.Keys) []ImportProblem {
	unusable := func(field, why string) []ImportProblem {
		return []ImportProblem{{field, fmt.Sprintf("billingKey belongs to card %s, which %s", card.CardID, why)}}
	}
	switch {
	case card == nil && own != nil && own.HoldsReference():
		return []ImportProblem{{"reference", fmt.Sprintf("reference belongs to card %s, which has another billingKey", own.CardID)}}
	case card == nil:
		return nil
	case card.CustomerID != m.CustomerID:
		return unusable("billingKey", "is another customer's")
	case card.CustomerKey != m.CustomerKey:
		return unusable("customerKey", "has another customerKey")
	case card.CheckMode(keys) != nil:
		return unusable("billingKey", "was saved with test keys and cannot be charged on a live stack")
	case card.CheckPaysFor(m.CustomerID) != nil:
		return unusable("billingKey", "is "+string(card.Status))
	}
	return nil
}

// ProblemsWithOther returns why the member cannot be imported beside a live subscription of the same customer.
func (m ImportedMember) ProblemsWithOther(s *Subscription, at clock.Moment) []ImportProblem {
	if !m.Repeats(s.Product, s.Name) {
		return nil
	}
	if m.Product == "" || s.Product == "" {
		return []ImportProblem{{"customerId", fmt.Sprintf(
			"customerId already has subscription %s with this orderName, and would pay twice; if both are meant, give each its own product", s.SubscriptionID)}}
	}
	if _, err := s.Clone().YieldProduct(at); err != nil {
		return []ImportProblem{{"customerId", fmt.Sprintf("customerId already has subscription %s for this product, which is %s", s.SubscriptionID, s.Status())}}
	}
	return nil
}
