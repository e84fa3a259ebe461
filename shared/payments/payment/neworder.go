package payment

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
)

// How long an order can be paid for.
const (
	DefaultLifetime = 30 * time.Minute
	MaxLifetime     = 30 * 24 * time.Hour
)

// How long a virtual account can stay open. The longest is the gateways' own limit.
const (
	DefaultDepositWithin = 7 * 24 * time.Hour
	MaxDepositWithin     = 90 * 24 * time.Hour
)

// Terms are what the shop decides about an order.
type Terms struct {
	Reference string
	// CustomerID is the shop's id for the buyer, if it gave one.
	CustomerID string
	Name       string
	Amount     money.Won
	TaxFree    money.Won
	Lifetime   time.Duration
	// DepositWithin is zero to allow no virtual account.
	DepositWithin time.Duration
	ReturnURL     string
	Metadata      map[string]string
	Methods       []Method
	Buyer         *Buyer
}

// Check validates the terms. The error names the first invalid field.
func (t Terms) Check() error {
	return cmp.Or(
		CheckReference(t.Reference),
		checkOptionalCustomerID(t.CustomerID),
		money.CheckAmounts(t.Amount, t.TaxFree),
		CheckOrderName(t.Name),
		checkLifetime(t.Lifetime),
		checkDepositWithin(t.DepositWithin),
		CheckReturnURL(t.ReturnURL),
		checkMetadata(t.Metadata),
		checkMethods(t.Methods),
	)
}

// NewOrder creates an order. The terms must have passed [Terms.Check].
func NewOrder(terms Terms, orderNo, checkoutToken string, now time.Time) *Order {
	return &Order{
		OrderNo:       orderNo,
		Reference:     terms.Reference,
		CustomerID:    terms.CustomerID,
		Name:          terms.Name,
		Amount:        terms.Amount,
		TaxFree:       terms.TaxFree,
		ReturnURL:     terms.ReturnURL,
		Metadata:      terms.Metadata,
		Methods:       withoutRepeats(terms.Methods),
		Buyer:         terms.Buyer,
		CheckoutToken: checkoutToken,
		CreatedAt:     now,
		ExpiresAt:     now.Add(terms.Lifetime),
		DepositWithin: terms.DepositWithin,
	}
}

// CheckSameTerms returns nil if t repeats the request that created this order. Lifetime is not compared,
// because a shop that counts down to a fixed deadline sends a shorter lifetime with each retry.
func (o *Order) CheckSameTerms(t Terms) error {
	if o.Name == t.Name && o.Amount == t.Amount && o.TaxFree == t.TaxFree && o.DepositWithin == t.DepositWithin &&
		o.CustomerID == t.CustomerID && o.ReturnURL == t.ReturnURL && maps.Equal(o.Metadata, t.Metadata) &&
		slices.Equal(o.Methods, withoutRepeats(t.Methods)) && !o.Buyer.contradicts(t.Buyer) {
		return nil
	}
	advice := "it is free again once that order is canceled or expired"
	if !o.PaidAt().IsZero() {
		advice = "an order that was paid keeps its reference, so another sale needs a new one"
	}
	return apperr.Errorf(apperr.CodeIdempotencyMismatch, "reference belongs to order %s, which is %s and has other terms; %s", o.OrderNo, o.Status(), advice)
}

func checkOptionalCustomerID(id string) error {
	if id == "" {
		return nil
	}
	return CheckCustomerID(id)
}

func checkMethods(methods []Method) error {
	for _, method := range methods {
		if err := method.Check("methods: each"); err != nil {
			return err
		}
	}
	return nil
}

func withoutRepeats(methods []Method) (once []Method) {
	for _, method := range methods {
		if !slices.Contains(once, method) {
			once = append(once, method)
		}
	}
	return once
}

func checkLifetime(lifetime time.Duration) error {
	if lifetime < time.Second || lifetime > MaxLifetime {
		return apperr.Invalidf("expiresInSeconds must be from 1 to %d", MaxLifetime/time.Second)
	}
	return nil
}

func checkDepositWithin(within time.Duration) error {
	if within < 0 || within > MaxDepositWithin {
		return apperr.Invalidf("depositWithinSeconds must be from 0 to %d", MaxDepositWithin/time.Second)
	}
	return nil
}

// reservedScheme matches the URL schemes that cannot be a shop's app: those that run code, read the device,
// or open some other app. It also matches typos of https, such as htps. It is compiled on first use, to keep
// cold starts short.
var reservedScheme = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(h?t{1,3}p{1,2}s{0,2}|htt?s?|javascript|vbscript|livescript|data|blob|file|filesystem|about|view-source|jar|content|cid|resource|` +
		`intent|android-app|market|itms(-.*)?|ftps?|sftp|smb|wss?|mailto|tel|sms|shell|search-ms|ms-.*|(chrome|moz|safari|edge|devtools)(-.*)?)$`)
})

// isAppURL reports whether s is a link into a shop's own app, such as myshop://paid. It is false for
// "shop.example:8080/done", which has no scheme although it parses as if it had.
func isAppURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.Scheme != "" && !reservedScheme().MatchString(u.Scheme) && strings.HasPrefix(s[len(u.Scheme):], ":/")
}

// CheckReturnURL validates the URL that the buyer is redirected to after paying. It may be empty.
func CheckReturnURL(returnURL string) error {
	if returnURL != "" && !text.IsWebURL(returnURL) && !isAppURL(returnURL) {
		return apperr.Invalidf("returnUrl must be an absolute http or https URL, or start with your app's own scheme, as in myshop://paid")
	}
	return checkLength("returnUrl", returnURL, maxURL)
}

func checkMetadata(metadata map[string]string) error {
	if len(metadata) > maxMetadata {
		return apperr.Invalidf("metadata has %d keys; the limit is %d", len(metadata), maxMetadata)
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		err := cmp.Or(checkText("metadata key", key, maxMetadataKey), checkLength("metadata."+key, metadata[key], maxMetadataVal))
		if err != nil {
			return err
		}
	}
	return nil
}
