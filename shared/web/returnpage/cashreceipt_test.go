package returnpage

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

func TestReceiptErrorForBuyer_NamesTheMistakeInKorean(t *testing.T) {
	t.Parallel()
	const personal, business = payment.CashReceiptPersonal, payment.CashReceiptBusiness
	for _, test := range []struct {
		kind         payment.CashReceiptType
		number, says string
	}{
		{personal, " ", "번호를 입력해 주세요"},
		{personal, "010-000-1234", "국세청이 지정한"},
		{personal, "010-1234-567", "휴대폰 번호가 아닙니다"},
		{personal, "123-45-67891", "지출증빙을 선택"},
		{personal, "000000-0000000", "주민등록번호"},
		{business, "010-1234-5678", "소득공제를 선택"},
		{business, "123-45-67890", "잘못 입력한 숫자"},
		{business, "123-45-6789", "10자리"},
	} {
		_, err := cashreceipt.NewTerms("id", test.kind, test.number)
		require.ErrorContains(t, ReceiptErrorForBuyer(err), test.says)
		require.Equal(t, apperr.CodeInvalidRequest, apperr.CodeOf(ReceiptErrorForBuyer(err)))
	}
}

func TestReceiptErrorForBuyer_KeepsAnInternalErrorInternal(t *testing.T) {
	t.Parallel()
	require.False(t, apperr.IsPublic(ReceiptErrorForBuyer(errors.New("the table is gone"))))
}
