package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/payments/payment"
)

// audit runs the audit of a day. It returns the report, and the summary for the world's gateway.
func (w *world) audit(day string) (audit.Report, audit.Summary) {
	w.t.Helper()
	w.call(post, "/audits/"+day, nil).is(http.StatusAccepted)
	w.Wait()
	report := decode[audit.Report](w.call(get, "/audits/"+day, nil).is(http.StatusOK))
	return report, report.Gateways[perGateway(w, 0, 1)]
}

func TestAudit_ACleanDay(t *testing.T) {
	mainFlow(t)
	onEveryVariant(t, func(t *testing.T, w *world) {
		w.stuck()
		w.pass(stuckAfter)
		w.call(post, w.waiting().path("/cancel"), nil).is(http.StatusOK)
		funded := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(funded.key))
		w.pass(time.Minute)
		w.paid().refund("by hand", 1000, paidByHand).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.Approve(w.gateway.Authenticate(fakepg.Purchase{OrderID: "LEGACY-1", Amount: 777}).Key, "", 777))

		w.clock.Advance(14*time.Hour + 56*time.Minute)
		late := w.paid() // at 23:59
		w.clock.Advance(2 * time.Minute)
		late.refund("r1", 4000).is(http.StatusOK) // at 00:01
		w.clock.Advance(6 * time.Hour)
		require.NoError(t, w.Audit())
		scheduled := decode[audit.Report](w.call(get, "/audits/"+today, nil).is(http.StatusOK))

		report, summary := w.audit(today)
		require.Equal(t, scheduled.Gateways, report.Gateways, "a rerun gives other totals")
		totals := audit.Totals{Movements: 5, Charged: 4 * price, Returned: price}
		require.Equal(t, audit.Summary{
			Gateway: summary.Gateway, Here: totals, AtGateway: totals, Matched: 5, ForeignRows: 1,
			NoMoneyRows: perGateway(w, 3, 1),
		}, summary)
		require.Equal(t, audit.Clean, report.Status)

		report, summary = w.audit(tomorrow)
		require.Equal(t, audit.Clean, report.Status)
		require.Equal(t, audit.Totals{Movements: 1, Returned: 4000}, summary.Here)
	})
}

func TestAudit_FindsEachKindAndHealsWhatItCan(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		// An approval lands after hanbeon has stopped watching for it, and another payment is refunded in the console.
		late, _ := w.landLate()
		w.pass(watchFor)
		w.clock.Advance(-watchFor) // the gateway would refuse so old an authentication
		w.succeedsAtGateway(w.gateway.Approve(late.key, "", price))
		w.clock.Advance(watchFor)
		console := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(console.key, 2000))
		// Two differences that only a bug in hanbeon could cause, and a payment with no order.
		wrong, invented := w.paid(), w.paid()
		wrong.rewrite(func(o *payment.Order) { o.Amount, o.Entries[0].Amount = price+1, price+1 })
		invented.refund("r1", 3000, paidByHand).is(http.StatusOK)
		invented.rewrite(func(o *payment.Order) { o.Entries[1].ByHand = false })
		const unknownID = "SHOP-900314090000-0000_1"
		w.succeedsAtGateway(w.gateway.Approve(w.gateway.Authenticate(fakepg.Purchase{OrderID: unknownID, Amount: 500}).Key, "", 500))

		type difference struct {
			Kind            audit.Kind
			Here, AtGateway money.Won
		}
		found := func(report audit.Report) map[string]difference {
			byID := map[string]difference{}
			for _, d := range report.Differences {
				byID[d.PGOrderID] = difference{d.Kind, d.Here, d.AtGateway}
			}
			return byID
		}
		want := map[string]difference{
			late.id: {audit.OnlyAtGateway, 0, price}, console.id: {audit.OnlyAtGateway, 0, -2000}, unknownID: {audit.OnlyAtGateway, 0, 500},
			wrong.id: {audit.AmountDiffers, price + 1, price}, invented.id: {audit.OnlyHere, -3000, 0},
		}
		report, _ := w.audit(today)
		require.Equal(t, audit.Different, report.Status)
		require.Equal(t, want, found(report))

		late.ends("EXPIRED", price, -price)
		console.ends("PARTIALLY_REFUNDED", price, -2000)
		invented.hasOpenCases("balance_mismatch")
		wrong.hasOpenCases("balance_mismatch")
		delete(want, late.id)
		delete(want, console.id)
		report, _ = w.audit(today)
		require.Equal(t, want, found(report))
	})
}

func TestAudit_FollowsPagingOnBothSides(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		const foreign, unknown = 5100, 450
		for i := range foreign + unknown {
			prefix := "SHOP"
			if i < foreign {
				prefix = "OTHER"
			}
			orderID := payment.NewOrderNo(prefix, w.clock.Now(), uint16(i)) + "_1"
			_, err := w.gateway.Approve(w.gateway.Authenticate(fakepg.Purchase{OrderID: orderID, Amount: 100}).Key, "", 100)
			require.NoError(t, err)
		}
		w.injectFault(fakepg.Throttle, fakepg.OpList)
		report, summary := w.audit(today)
		require.Equal(t, foreign, summary.ForeignRows)
		require.Equal(t, unknown, summary.Differences)

		seen, firstCursor := map[string]bool{}, *report.NextCursor
		for {
			for _, d := range report.Differences {
				seen[d.PGOrderID] = true
			}
			if report.NextCursor == nil {
				break
			}
			report = decode[audit.Report](w.call(get, "/audits/"+today+"?cursor="+*report.NextCursor, nil).is(http.StatusOK))
		}
		require.Len(t, seen, unknown)
		w.injectFault(fakepg.Garbage, fakepg.OpList)
		w.audit(today)
		w.call(get, "/audits/"+today+"?cursor="+firstCursor, nil).is(http.StatusBadRequest)
	})
}

func TestAudit_AListThatFailsIsNeverClean(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.paid()
		for _, kind := range []fakepg.FaultKind{fakepg.Fail, fakepg.Decline, fakepg.Garbage, fakepg.LostReply} {
			w.injectFaultAlways(kind, fakepg.OpList)
			report, summary := w.audit(today)
			require.Equal(t, audit.Incomplete, report.Status)
			require.Empty(t, report.Differences)
			require.NotEmpty(t, summary.Error)
			w.gateway.Heal()
		}
	})
}

func TestAudit_ReadingADayStartsIt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	read := func() audit.Report {
		w.call(get, "/audits/"+today, nil).is(http.StatusConflict, "in_progress")
		w.Wait()
		return decode[audit.Report](w.call(get, "/audits/"+today, nil).is(http.StatusOK))
	}
	require.Zero(t, read().Gateways[0].Matched)
	w.paid()
	w.clock.Advance(24 * time.Hour)
	require.Equal(t, 1, read().Gateways[0].Matched, "a part of the day passed for the whole")
	w.call(get, "/audits/2090-03-16", nil).is(http.StatusBadRequest)
}

// The next day's audit must also read the row of the refund before midnight. Otherwise it would pair that
// refund with the row of the console refund, and report nothing.
func TestAudit_ARefundBeforeMidnightHidesNoneAfterIt(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		w.clock.Advance(14*time.Hour + 52*time.Minute)
		a := w.paid()
		a.refund("r1", 3000).is(http.StatusOK)
		w.clock.Advance(11 * time.Minute)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 3000))
		_, summary := w.audit(tomorrow)
		require.Zero(t, summary.Matched)
		require.Equal(t, 1, summary.Differences)
		require.EqualValues(t, 6000, a.read().Refunded)
	})
}

// A gateway's list may have a row for each movement, or a row for each tid. The totals of each day must be the same.
func TestAudit_ChargesAndTheirCancelsInAnyShapeOfList(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		sameDay, nextDay, inParts := w.paid(), w.paid(), w.paid()
		w.clock.Advance(time.Hour)
		sameDay.refund("all", price).is(http.StatusOK)
		inParts.refund("r1", 5000).is(http.StatusOK)
		w.clock.Advance(24 * time.Hour)
		nextDay.refund("all", price).is(http.StatusOK)
		inParts.refund("r2", 10_000).is(http.StatusOK)
		w.clock.Advance(24 * time.Hour)

		for day, want := range map[string]audit.Totals{
			today: {Movements: 5, Charged: 3 * price, Returned: price + 5000}, tomorrow: {Movements: 2, Returned: price + 10_000}, "2090-03-16": {},
		} {
			report, summary := w.audit(day)
			require.Equal(t, audit.Clean, report.Status, "%s: %+v", day, report)
			require.Equal(t, want, summary.Here, "%s: %+v", day, report)
			require.Equal(t, want, summary.AtGateway, "%s: %+v", day, report)
		}

		console := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(console.key, price))
		report, _ := w.audit("2090-03-16")
		require.Len(t, report.Differences, 1)
		require.Equal(t, audit.OnlyAtGateway, report.Differences[0].Kind)
		require.EqualValues(t, -price, report.Differences[0].AtGateway)
		console.ends("REFUNDED", price, -price)
	})
}
