package console

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/tests/testkit/source"
)

func keysOf(table map[any]translation, fullTypeName string) (keys []string) {
	for key := range maps.Keys(table) {
		if fmt.Sprintf("%T", key) == fullTypeName {
			keys = append(keys, fmt.Sprint(key))
		}
	}
	return slices.Sorted(slices.Values(keys))
}

func TestWords_NameEveryValue(t *testing.T) {
	t.Parallel()
	for name, dirs := range map[string][]string{
		"actor.Role": {"base/actor"}, "orders.Field": {"payments/orders"}, "audit.Status": {"finance/audit"}, "audit.Kind": {"finance/audit"},
		"payment.OrderStatus": {"payments/payment"}, "payment.AttemptStatus": {"payments/payment"}, "payment.RefundStatus": {"payments/payment"}, "payment.MethodKind": {"payments/payment"},
		"payment.CashReceiptType": {"payments/payment"}, "payment.ReceiptStatus": {"payments/payment"}, "payment.ReceiptIssuer": {"payments/payment"},
		"payment.EscrowStatus": {"payments/payment"}, "payment.Wait": {"payments/payment"}, "payment.EventType": {"payments/payment", "billing"},
		"billing.Status": {"billing"}, "billing.CardStatus": {"billing"}, "billing.PhaseKind": {"billing"}, "billing.Interval": {"billing"}, "billing.When": {"billing"}, "billing.EndReason": {"billing"},
		"actor.ActionKind": {"base/actor"}, "record.CaseKind": {"payments/payment", "engine/record", "billing"}, "record.Finding": {"payments/payment"},
		"record.Unknown": {"payments/payment"}, "record.Situation": {"payments/payment"},
	} {
		for i, dir := range dirs {
			dirs[i] = filepath.Join("..", "..", dir)
		}
		values := source.Constants(t, filepath.Ext(name)[1:], dirs...)
		// No page shows a card's events.
		values = slices.DeleteFunc(values, func(value string) bool { return strings.HasPrefix(value, "card.") })
		require.ElementsMatch(t, values, keysOf(words, name), name)
	}
}
