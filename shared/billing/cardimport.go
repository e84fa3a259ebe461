package billing

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/payments/payment"
)

const (
	// MaxBillingKey is the length of the longest billing key that a gateway issues.
	MaxBillingKey  = 200
	maxCustomerKey = 300
	maxIssuer      = 20
)

// ImportTerms are the fields of a shop's request to import a billing key that an earlier system was issued.
type ImportTerms struct {
	Reference, CustomerID   string
	BillingKey, CustomerKey string
	// CardNumber and Issuer are optional, and are only shown to people.
	CardNumber, Issuer string
	// ReplaceKeys corrects the keys of the card that has the reference, if there is one. See [Card.ReplaceKeys].
	ReplaceKeys bool
}

// These patterns keep a key or a whole card number, sent in the wrong field, from being stored and shown.
var (
	cardNumberPattern = regexp.MustCompile(`^[0-9*xX#●• -]{0,32}$`)
	longNumber        = regexp.MustCompile(`\d{4}`)
)

// Check validates the terms. The error names the first invalid field, and never quotes a key.
func (t ImportTerms) Check() error {
	return cmp.Or(payment.CheckReference(t.Reference), payment.CheckCustomerID(t.CustomerID), t.checkKeys(), t.checkDetails())
}

// checkKeys accepts any customerKey, because the gateway needs exactly the one that the billing key was issued with.
func (t ImportTerms) checkKeys() error {
	switch {
	case strings.TrimSpace(t.BillingKey) == "":
		return apperr.Invalidf("billingKey is required")
	case !isVisibleASCII(t.BillingKey):
		return apperr.Invalidf("billingKey has a space, a line break or a character that is not ASCII; no gateway issues such a key")
	case len(t.BillingKey) > MaxBillingKey:
		return apperr.Invalidf("billingKey has %d characters; the limit is %d", len(t.BillingKey), MaxBillingKey)
	case strings.Trim(t.BillingKey, ".") == "" || strings.Contains(t.BillingKey, "**"):
		return apperr.Invalidf("billingKey is masked or is a placeholder; send the whole key")
	case strings.TrimSpace(t.CustomerKey) == "":
		return apperr.Invalidf("customerKey is required: send exactly the one that the billing key was issued with")
	case utf8.RuneCountInString(t.CustomerKey) > maxCustomerKey:
		return apperr.Invalidf("customerKey has %d characters; the limit is %d", utf8.RuneCountInString(t.CustomerKey), maxCustomerKey)
	}
	return nil
}

func (t ImportTerms) checkDetails() error {
	switch issuer := typed.Plain(t.Issuer); {
	case !cardNumberPattern.MatchString(typed.Plain(t.CardNumber)):
		return apperr.Invalidf("cardNumber must be a masked card number, such as 43301234****123*")
	case utf8.RuneCountInString(issuer) > maxIssuer || longNumber.MatchString(issuer):
		return apperr.Invalidf("issuer must be the name of the card company, such as 신한, in at most %d characters", maxIssuer)
	}
	return nil
}

// NewImportedCard returns an ACTIVE card for valid terms. A card number that is not masked is masked.
//
// The card emits no card.registered. A shop's handler may start a subscription on that event, and would then charge
// a member who has already paid the earlier system.
func NewImportedCard(id string, t ImportTerms, gateway payment.GatewayName, keys payment.Keys, now time.Time) *Card {
	card := &Card{CustomerKey: t.CustomerKey, BillingKey: t.BillingKey, Merchant: keys.Merchant, Unproven: true, CardState: CardState{
		CardID: id, Reference: t.Reference, CustomerID: t.CustomerID, Status: CardActive, Gateway: gateway, Livemode: keys.Livemode,
		CreatedAt: now, RegisteredAt: now,
	}}
	if details := (payment.Details{CardNumber: typed.Plain(t.CardNumber), Issuer: typed.Plain(t.Issuer)}); details != (payment.Details{}) {
		details.Kind = payment.MethodCard
		card.Details = details.Sanitized(0, false)
	}
	return card
}

// CheckSameImport returns nil if the terms repeat the import of this card, which holds their billing key. The
// card's status does not matter, so that running an import again never revives a card.
func (c *Card) CheckSameImport(t ImportTerms) error {
	switch {
	case c.Reference != t.Reference:
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "billingKey belongs to card %s, which has another reference; a key can belong to one card", c.CardID)
	case c.CustomerID != t.CustomerID:
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "reference belongs to card %s, which has another customerId", c.CardID)
	case c.CustomerKey != t.CustomerKey:
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "reference belongs to card %s, which has another customerKey", c.CardID)
	}
	return nil
}

// HoldsKey reports whether a billing key that the card once claimed is still the card's own. An erased key stays the
// card's, and a replaced key does not.
func (c *Card) HoldsKey(billingKey string) bool {
	return c.BillingKey == billingKey || c.BillingKey == ""
}

// ReplaceKeys corrects a mistake in the card's import. Deleting the card and importing it again cannot do that,
// because the deletion would also delete the member's billing key at the gateway.
func (c *Card) ReplaceKeys(t ImportTerms, at clock.Moment) error {
	switch {
	case c.CustomerID != t.CustomerID:
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "reference belongs to card %s, which has another customerId", c.CardID)
	case !c.Unproven || c.Status != CardActive:
		return apperr.Errorf(apperr.CodeIdempotencyMismatch,
			"the keys of card %s cannot be replaced; that needs an ACTIVE card that was imported and has never paid", c.CardID)
	case len(c.OpenCharges) > 0:
		return errUnsettled(c.OpenCharges[0])
	case c.BillingKey != t.BillingKey:
		c.DeletionReportedAt = time.Time{}
	}
	c.BillingKey, c.CustomerKey = t.BillingKey, t.CustomerKey
	c.forgetKeyErrors(at)
	return nil
}
