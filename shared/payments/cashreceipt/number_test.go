package cashreceipt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

const (
	personal     = payment.CashReceiptPersonal
	business     = payment.CashReceiptBusiness
	unidentified = payment.CashReceiptUnidentified
)

func TestNewTerms_TakesNumbersAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		kind                payment.CashReceiptType
		typed, sent, masked string
	}{
		{personal, "010-1234-5678", "01012345678", "010-****-5678"},
		{personal, "+82 10 1234 5678", "01012345678", "010-****-5678"},
		{personal, "011-123-4567", "0111234567", "011-***-4567"},
		// The published business numbers of two listed companies, so that the checksum is not checked only against itself.
		{business, "124-81-00998", "1248100998", "124-**-***98"},
		{business, " 220 81 62517 ", "2208162517", "220-**-***17"},
		{unidentified, "", "0100001234", "010-000-1234"},
		{unidentified, "010-000-1234", "0100001234", "010-000-1234"},
	} {
		s := newStory(t, lister)
		s.request("r1", tc.kind, tc.typed)
		require.Equal(t, tc.sent, s.next().Number, tc.typed)
		require.Equal(t, tc.masked, s.shown().MaskedNumber)
	}
}

func TestNewTerms_NamesTheMistakeWithoutRepeatingTheNumber(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		kind         payment.CashReceiptType
		typed, cause string
	}{
		{business, "124-81-00997", "check digit"},
		{business, "124-81-0099", "ten digits"},
		{business, "010-1234-5678", "is a phone number"},
		{personal, "124-81-00998", "is a business number"},
		{personal, "900101-1234567", "resident registration number"},
		{personal, "010-1234-567", "mobile number"},
		{personal, "02-123-4567", "mobile number"},
		{personal, "010-000-1234", "type unidentified"},
		{personal, " ", "is required"},
		{unidentified, "010-1234-5678", "left out"},
		{"소득공제", "010-1234-5678", "type must be"},
	} {
		_, err := cashreceipt.NewTerms("r1", tc.kind, tc.typed)
		require.ErrorContains(t, err, tc.cause, tc.typed)
		require.NotRegexp(t, `[1-9]\d{3}`, err.Error())
	}
}
