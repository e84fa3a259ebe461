package payment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/payment"
)

func TestNewDelivery(t *testing.T) {
	t.Parallel()
	for typed, code := range map[string]string{
		"CJ대한통운": "CJ", "cj 대한통운": "CJ", "대한통운": "CJ", "ｃｊ": "CJ", "CJ택배": "CJ", "우체국": "PO", " 한진 택배 ": "HJ", "롯데": "LOTTE", "로젠택배": "LG", "fedex": "FEDEX",
	} {
		d, err := payment.NewDelivery(typed, " 6891-2345 6789\n")
		require.NoError(t, err, typed)
		require.Equal(t, payment.Delivery{Courier: code, TrackingNumber: "689123456789"}, d)
	}
	for cause, typed := range map[string][2]string{
		"courier must be one of CJ대한통운": {"비둘기", "689123456789"},
		"scientific notation":           {"CJ", "6.89123E+11"},
		"6 to 40":                       {"CJ", "송장 없음"},
	} {
		_, err := payment.NewDelivery(typed[0], typed[1])
		require.ErrorContains(t, err, cause)
	}
}
