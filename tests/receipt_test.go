package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

func TestDetails_AreTheSameAtEitherGateway(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		paidBy := func(method fakepg.Method, months int, discount int64) wire.Details {
			c := w.order().authenticate(func(p *fakepg.Purchase) {
				p.Method, p.Installments, p.Discount, p.CashReceipt = method, months, discount, method == fakepg.Transfer
			})
			details := decode[wire.Confirmed](c.confirm().is(http.StatusOK)).Details
			onOrder := c.read().Attempts[0].Details
			onOrder.CardAmount = 0 // only the order has a wallet's split
			require.Equal(t, details, onOrder)
			require.EqualValues(t, method, details.Kind)
			return *details
		}
		card := paidBy(fakepg.Card, 3, 1000)
		require.Equal(t, "신한", card.Issuer)
		require.Equal(t, 3, *card.Installments)
		require.Equal(t, money.Won(1000), card.Discount)
		require.True(t, *card.PartialRefundable)
		require.Regexp(t, `^433012.*\*.* \d{8}$`, card.CardNumber+" "+card.ApprovalNumber)
		require.Equal(t, "카카오페이", paidBy(fakepg.EasyPay, 0, 0).EasyPayProvider)
		transfer := paidBy(fakepg.Transfer, 0, 0)
		require.Equal(t, "KB국민은행", transfer.Issuer)
		require.Equal(t, payment.CashReceiptPersonal, transfer.CashReceipt.Type)
		require.Nil(t, paidBy(fakepg.Phone, 0, 0).Installments)
	})
}

func TestDeposit_BringsItsCashReceiptAndItsTime(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate(byAccount, withWindowReceipt)
		first := c.confirm().is(http.StatusOK).Body
		require.Zero(t, c.read().PaidAt)

		w.Wait()
		w.clock.Advance(time.Hour)
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		require.NotEmpty(t, c.read().Attempts[0].Details.CashReceipt)
		require.WithinDuration(t, w.Now(), c.read().PaidAt, time.Second)
		require.Equal(t, first, c.confirm().Body, "confirm's answer is frozen")

		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		c.sync().is(http.StatusOK)
		require.Zero(t, c.read().PaidAt)
		require.Nil(t, c.read().Attempts[0].Details.CashReceipt)
	}, withWebhooks)
}

func TestPayment_BelowTheMinimumIsDeclinedInWords(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order(object{"amount": 99}).authenticate()
		require.Contains(t, c.confirm().is(http.StatusPaymentRequired, "payment_failed").Problem().GatewayMessage, "원부터")
		c.ends("OPEN")
		w.paid(object{"amount": 1000}).ends("PAID", 1000)
		w.call(post, "/orders", orderBody().with(object{"amount": 0})).is(http.StatusBadRequest)
	})
}
