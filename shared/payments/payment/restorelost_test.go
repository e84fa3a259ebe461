package payment_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

func TestReenterRefund_WaitsForACancelThatIsStillPending(t *testing.T) {
	t.Parallel()
	shown := charged(price).Payment
	shown.PendingRefs = []string{attemptID + "_r1"}
	err := paid(t).try(func(o *payment.Order, _ clock.Moment) error {
		return o.ReenterRefund(payment.RefundRequest{RefundID: "mine", Amount: 3000}, shown, holding)
	})
	require.ErrorIs(t, err, payment.ErrBusy)
}

func TestCheckNotInLostSum_OutlastsTheHold(t *testing.T) {
	t.Parallel()
	lifted := holding
	lifted.FinishedAt = lifted.NoticedAt.Add(time.Hour)
	sum, itemized := totals(8000), totals(8000, untaggedCancel("a", 7000))
	for name, c := range map[string]struct {
		seen    payment.Observation
		req     payment.RefundRequest
		restore record.Restore
		refused bool
	}{
		"a part of the sum":         {sum, payment.RefundRequest{Amount: 3000}, lifted, true},
		"the whole sum":             {sum, payment.RefundRequest{Amount: 7000}, lifted, true},
		"more than the sum":         {sum, payment.RefundRequest{Amount: 7001}, lifted, false},
		"the caller saw the sum":    {sum, payment.RefundRequest{Amount: 3000, ExpectedRefunded: new(money.Won(7000))}, lifted, false},
		"a manual refund":           {sum, payment.RefundRequest{Amount: 3000, Manual: true}, lifted, false},
		"each amount is shown":      {itemized, payment.RefundRequest{Amount: 3000}, lifted, false},
		"there was never a restore": {sum, payment.RefundRequest{Amount: 3000}, record.Restore{}, false},
	} {
		s := paid(t).sees(c.seen)
		err := s.CheckNotInLostSum(c.req, s.Interpret(attemptID, c.seen, s.at).Payment, c.restore)
		require.Equal(t, c.refused, err != nil, name)
	}
}

func TestLostRefunds_OfALostSessionNeedNoTime(t *testing.T) {
	t.Parallel()
	s := paid(t).sees(charged(12_000, untaggedCancel("a", 3000)))
	s.Refunds[0].RefundedAt = holding.BackupAt.Add(-9 * time.Hour)
	s.attempt().Session = &payment.Session{Data: map[string]string{"zone": "UTC"}}
	require.Empty(t, s.LostRefunds(holding))
	s.attempt().Session.Data = nil
	require.Len(t, s.LostRefunds(holding), 1)
}

func TestWithListedDeposit(t *testing.T) {
	t.Parallel()
	paidAt := epoch.Add(time.Minute)
	for name, test := range map[string]struct {
		ref      string
		listedAt time.Time
		want     payment.State
	}{
		"no deposit is listed":         {"", time.Time{}, payment.StateVoid},
		"the deposit is listed":        {"", paidAt, payment.StateCharged},
		"an undone deposit is listed":  {"", paidAt.Add(time.Hour), payment.StateVoid},
		"the row has only a date":      {"", time.Date(2020, 1, 1, 0, 0, 0, 0, clock.KST), payment.StateVoid},
		"the cancel is our refund":     {attemptID + "_r1", time.Time{}, payment.StateCharged},
		"the cancel closed an account": {attemptID + "_cX", paidAt, payment.StateVoid},
	} {
		shown := payment.Snapshot{
			PGOrderID: attemptID, State: payment.StateVoid, MaybeFunded: true, Amount: price, ApprovedAt: paidAt,
			Cancels: []payment.Cancel{{ID: "c", Ref: test.ref, Amount: price}},
		}
		require.Equal(t, test.want, shown.WithListedDeposit(test.listedAt).State, name)
	}
}
