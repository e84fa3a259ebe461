// Package billing holds saved cards (빌링키) and subscriptions (정기결제), and every rule for changing them. Like
// package payment, it does no I/O and reads no clock.
//
// A charge is an attempt of an order. The card and the subscription only record that a charge is open, and
// then its outcome, in the same transactions as the order. Start reading at renewal.go. phases.go has a
// subscription's calendar, and lifecycle.go lists the changes of status.
//
// The `store` tags name the stored attributes. Renaming a tag changes the stored format.
package billing

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// These prefixes distinguish card ids, subscription ids and order numbers from each other.
const (
	CardPrefix         = "card_"
	SubscriptionPrefix = "sub_"
)

var (
	cardIDPattern         = regexp.MustCompile(`^` + CardPrefix + `[A-Z2-7]{26}$`)
	subscriptionIDPattern = regexp.MustCompile(`^` + SubscriptionPrefix + `[A-Z2-7]{26}$`)
)

// IsCardID reports whether s has the shape of a card's id.
func IsCardID(s string) bool { return cardIDPattern.MatchString(s) }

// IsSubscriptionID reports whether s has the shape of a subscription's id.
func IsSubscriptionID(s string) bool { return subscriptionIDPattern.MatchString(s) }

// ReadID finds the id of a card or a subscription in text that a person typed. The id may be in any letter
// case, or be the first part of a period's reference ("sub_…/3"). For any other text it returns "".
func ReadID(text string) string {
	text, _, _ = strings.Cut(text, "/")
	prefix, rest, _ := strings.Cut(text, "_")
	if id := strings.ToLower(prefix) + "_" + strings.ToUpper(rest); IsCardID(id) || IsSubscriptionID(id) {
		return id
	}
	return ""
}

// Digest returns a hash of a value, to store in place of the value itself.
func Digest(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}
