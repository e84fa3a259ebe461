package gateway_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

func TestReadContracts(t *testing.T) {
	t.Parallel()
	const three = "[card naverpay@nicepay kakaopay]"
	for name, c := range map[string]struct{ setting, want, fault string }{
		"empty":                {" ", "[]", ""},
		"clean":                {"card,naverpay@nicepay,kakaopay", three, ""},
		"spaces and case":      {" Card , Naver Pay @ NICEPAY ,KAKAO_PAY, ", three, ""},
		"only spaces":          {"card naverpay@nicepay kakao pay", three, ""},
		"a JSON array":         {`["card", "naverpay@nicepay", "kakaopay"]`, three, ""},
		"lines":                {"card\r\nnaverpay@nicepay;kakaopay\n", three, ""},
		"Korean":               {"카드，네이버페이＠나이스페이、카카오 페이", three, ""},
		"a repeat":             {"card,card,Virtual-Account", "[card virtual_account]", ""},
		"a misspelt method":    {"card,naverpy", "[card]", `"naverpy": the method must be one of [card kakaopay`},
		"a misspelt gateway":   {"naverpay@nice,card", "[card]", `"naverpay@nice": the gateway after @ must be one of [toss nicepay kakaopay]`},
		"nothing after the at": {"naverpay@", "[]", "the gateway after @"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := gateways.All.ReadContracts(c.setting)
			require.Equal(t, c.want, fmt.Sprint(got.Listed))
			require.Equal(t, c.fault != "", len(got.Faults) > 0, got.Faults)
			require.Contains(t, fmt.Sprint(got.Faults), c.fault)
		})
	}
}

func TestReadContracts_Escrow(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]string{
		"transfer":                  "[transfer] []",
		"transfer,escrow":           "[transfer] [toss nicepay]",
		"transfer Escrow @ NICEPAY": "[transfer] [nicepay]",
		"계좌이체, 에스크로@토스":             "[transfer] [toss]",
	} {
		got := gateways.All.ReadContracts(setting)
		require.Empty(t, got.Faults)
		with := slices.DeleteFunc(gateways.All.Offering("transfer").Names(), func(name payment.GatewayName) bool { return !got.OffersEscrow("transfer", name) })
		require.Equal(t, want, fmt.Sprint(got.Listed, with), setting)
		require.False(t, got.OffersEscrow("card", "toss") || got.OffersEscrow("naverpay", "nicepay"))
	}
}
