package tests

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

// lastRefundBank returns the bank code of the attempt's latest refund at the gateway.
func (a *attempt) lastRefundBank() string {
	entries := a.gateway.Entries(a.id)
	return entries[len(entries)-1].Bank
}

func TestRefundAccount_TakesABankByNameOrByEitherCode(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.deposited()
		for want, spellings := range map[[2]string][]string{
			{"20", "020"}: {"우리", "우리은행", " 우리 은행 ", "20", "020", "WOORI", "\u110b\u116e\u1105\u1175"},
			{"06", "004"}: {"국민", "KB국민은행", "kb국민", "06", "004"},
			{"90", "090"}: {"카카오뱅크", "90", "090"},
			{"S3", "240"}: {"삼성증권", "S3"},
		} {
			for _, bank := range spellings {
				a.refund("to "+want[0]+strings.Repeat(".", len(a.read().Refunds)), 100, toAccount(bank, refundAccountNumber, "예금주")).is(http.StatusOK)
				require.Equal(t, perGateway(w, want[0], want[1]), a.lastRefundBank(), bank)
			}
		}
		for _, bank := range []string{"우라은행", "999", "은행"} {
			detail := a.refund("unknown", 100, toAccount(bank, refundAccountNumber, "예금주")).is(http.StatusBadRequest).Problem().Detail
			require.Contains(t, detail, `refundAccount.bank "`+bank+`"`)
		}

		// A repeat may spell the bank another way.
		a.inject(fakepg.LostRequest, fakepg.OpCancel)
		a.refund("lost", 100, toAccount("신한", refundAccountNumber, "예금주")).is(http.StatusGatewayTimeout)
		a.refund("lost", 100, toAccount("하나", refundAccountNumber, "예금주")).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		a.refund("lost", 100, toAccount("088", refundAccountNumber, "예금주")).is(http.StatusOK)
	})
}

func TestRefundAccount_PastNicePaysLimitsIsRefusedBeforeAnyCall(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.deposited()
		for field, account := range map[string]object{
			"refundAccount.accountNumber": toAccount("우리", strings.Repeat("1", 17), "예금주"),
			"refundAccount.holderName":    toAccount("우리", refundAccountNumber, "주식회사한번상점"),
		} {
			if answer := a.refund(field, 100, account); w.isToss() {
				answer.is(http.StatusOK)
			} else {
				require.Contains(t, answer.is(http.StatusBadRequest).Problem().Detail, field)
				require.Zero(t, a.calls(fakepg.OpCancel))
			}
		}
		a.refund("at the limit", 100, toAccount("우리", "1111-2222-3333-4444", " \u110b\u1168\u1100\u1173\u11b7\u110c\u116e ")).is(http.StatusOK)
	})
}

func TestRefundAccount_ReachesNicePayForAPhonePayment(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a := w.order().authenticate(func(p *fakepg.Purchase) { p.Method = fakepg.Phone })
	a.confirm().is(http.StatusOK)
	w.pass(31 * 24 * time.Hour)
	a.refund("no account", 5000).is(http.StatusUnprocessableEntity, "refund_refused")
	a.refund("r1", 5000, toAccount("우리", refundAccountNumber, "예금주")).is(http.StatusOK)
	require.Equal(t, "020", a.lastRefundBank())
	a.ends("PARTIALLY_REFUNDED", price, -5000)
}
