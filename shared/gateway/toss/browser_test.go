package toss_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
)

func TestCheckMethod_AWidgetKeyOpensNoWalletByName(t *testing.T) {
	t.Parallel()
	for clientKey, want := range map[string][]payment.Method{
		"live_ck_a":  payment.Methods(),
		"live_gck_a": {"card", "easy_pay", "transfer", "virtual_account", "phone"},
	} {
		g := toss.Driver{}.Connect(gateway.Config{ClientKey: clientKey}, nil, nil)
		opened := slices.DeleteFunc(toss.Driver{}.Methods(), func(m payment.Method) bool { return gateway.CheckMethod(g, m) != nil })
		require.Equal(t, want, opened, clientKey)
	}
}
