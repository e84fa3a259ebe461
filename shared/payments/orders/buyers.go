package orders

import (
	"context"
	"slices"
	"strings"

	"hanbeon/shared/payments/payment"
)

// BuyerKeys reads the secret that buyers' digests are made with. After a rotation it holds several keys, separated
// by spaces. New orders use the first key, and a search tries them all.
type BuyerKeys func(ctx context.Context) (string, error)

// Read returns the keys, or none if the stack has no such secret.
func (read BuyerKeys) Read(ctx context.Context) (keys []payment.BuyerKey, _ error) {
	if read == nil {
		return nil, nil
	}
	secret, err := read(ctx)
	for key := range strings.FieldsSeq(secret) {
		keys = append(keys, payment.BuyerKey(key))
	}
	return keys, err
}

// BuyerTerms returns a search term for each digest that is set.
func BuyerTerms(d payment.Digests) []Term {
	terms := []Term{{FieldBuyerName, d.Name}, {FieldBuyerPhone, d.Phone}, {FieldBuyerEmail, d.Email}}
	return slices.DeleteFunc(terms, func(t Term) bool { return t.Folded == "" })
}
