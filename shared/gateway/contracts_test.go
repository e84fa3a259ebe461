package gateway_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/gateway/gateways"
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
