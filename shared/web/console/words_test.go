package console

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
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
		"gateway.Condition": {"gateway"}, "gateway.FailureKind": {"gateway"}, "payment.Channel": {"payments/payment"},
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

func TestLanguage_PicksTheSingularOrThePlural(t *testing.T) {
	t.Parallel()
	for count, want := range []string{"{a|b}: 0 sales", "{a|b}: 1 sale", "{a|b}: 2 sales"} {
		require.Equal(t, want, english.t("", "%s: %d {sale|sales}", "{a|b}", count))
	}
}

// sourcesOf returns the text of the files that match some patterns, without the tests.
func sourcesOf(t *testing.T, patterns ...string) string {
	t.Helper()
	var all strings.Builder
	for _, pattern := range patterns {
		files, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, files, pattern)
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			all.Write(text)
		}
	}
	return all.String()
}

func TestWords_NoCountHasOnlyAPlural(t *testing.T) {
	t.Parallel()
	counted := regexp.MustCompile(`(up to |File |Period )?%(\[\d\])?d (more |other |open )?[a-z]+s\b`)
	found := counted.FindAllStringSubmatch(sourcesOf(t, "*.go", "web/*.html"), -1)
	require.NotEmpty(t, found, "the limits on a reason's length must match")
	for _, match := range found {
		require.NotEmpty(t, match[1], "write %q with {singular|plural}", match[0])
	}
}
