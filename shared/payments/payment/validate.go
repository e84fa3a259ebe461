package payment

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
)

func checkLength(field, value string, limit int) error {
	if n := utf8.RuneCountInString(value); n > limit {
		return apperr.Invalidf("%s has %d characters; the limit is %d", field, n, limit)
	}
	return nil
}

func checkText(field, value string, limit int) error {
	if strings.TrimSpace(value) == "" {
		return apperr.Invalidf("%s is required", field)
	}
	return checkLength(field, value, limit)
}

func checkOptionalText(field, value string, limit int) error {
	if value == "" {
		return nil
	}
	return checkText(field, value, limit)
}

// checkKey validates text that is used as an idempotency key. An extra space or an invisible character would
// make a retry look like a new request, and move money twice.
func checkKey(field, value string, limit int) error {
	if err := checkText(field, value, limit); err != nil {
		return err
	}
	invisible := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }
	if value != strings.TrimSpace(value) || strings.ContainsFunc(value, invisible) {
		return apperr.Invalidf("%s must not start or end with a space, or hold invisible characters", field)
	}
	if !norm.NFC.IsNormalString(value) {
		return apperr.Invalidf("%s must be composed Unicode (NFC); Hangul copied from a macOS file name is not", field)
	}
	return nil
}

// CheckReference checks a shop's own order id.
func CheckReference(reference string) error { return checkKey("reference", reference, maxReference) }

// CheckCustomerID checks a shop's own id for a buyer.
func CheckCustomerID(id string) error { return checkKey("customerId", id, maxReference) }

// CheckID checks an id that a shop has chosen, such as that of a request. field names it in the error.
func CheckID(field, id string) error { return checkKey(field, id, maxID) }

// CheckOrderName checks the name of an order, or of the orders of a subscription.
func CheckOrderName(name string) error { return checkText("orderName", name, maxName) }

// CheckOperator checks the name of the person who made a decision.
func CheckOperator(name string) error { return checkText("operator", name, maxID) }

// CheckOptionalDecision validates who decided something and why, where both may be left out.
func CheckOptionalDecision(operator, reason string) error {
	return cmp.Or(checkOptionalText("operator", operator, maxID), checkOptionalText("reason", reason, maxText))
}

// CheckApprovalNumber validates a card approval number in a search.
func CheckApprovalNumber(number string) error {
	return checkText("approvalNumber", number, text.MaxWordBytes)
}

// CheckPaymentKey checks a key that came from a browser and will be put in a
// gateway URL's path.
func CheckPaymentKey(field, key string) error {
	if err := checkText(field, key, maxPaymentKey); err != nil {
		return err
	}
	unsafe := func(r rune) bool { return r <= ' ' || r > '~' || r == '/' || r == '\\' }
	if strings.ContainsFunc(key, unsafe) || strings.Trim(key, ".") == "" {
		return apperr.Invalidf("%s holds characters that no gateway issues", field)
	}
	return nil
}
