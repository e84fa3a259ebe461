package payment_test

import (
	"cmp"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// sold returns an order whose attempt has paid its price, followed by the entries.
func sold(a payment.Attempt, later ...payment.Entry) *payment.Order {
	a.PGOrderID, a.Status = attemptID, payment.AttemptCompleted
	o := &payment.Order{Amount: price, Attempts: []payment.Attempt{a}}
	for _, e := range append(payment.Ledger{{Kind: payment.EntryCharge, Amount: price}}, later...) {
		e.PGOrderID, e.Sale, e.At = attemptID, true, cmp.Or(e.At, epoch)
		o.Entries = append(o.Entries, e)
	}
	return o
}

func refundEntry(amount money.Won) payment.Entry {
	return payment.Entry{Kind: payment.EntryRefund, Amount: -amount, RefundID: "r"}
}

func manualEntry(amount money.Won) payment.Entry {
	return payment.Entry{Kind: payment.EntryRefund, Amount: -amount, RefundID: "m", ByHand: true}
}

func TestReceiptedParts(t *testing.T) {
	t.Parallel()
	named := &payment.Details{CashReceipt: &payment.CashReceipt{}}
	ofGateway := func(r payment.GatewayReceipt) payment.Attempt {
		return payment.Attempt{Details: named, GatewayReceipt: &r}
	}
	own := func(issued, standing money.Won) payment.Attempt {
		return payment.Attempt{OwnReceipt: &payment.OwnReceipt{Issued: issued, Standing: standing}}
	}
	takeBack := payment.Entry{Kind: payment.EntryCorrection, Amount: 2000, RefundID: "m", ByHand: true, Reverses: 2}
	for name, tc := range map[string]struct {
		order *payment.Order
		want  []money.Won
	}{
		"no receipt": {sold(payment.Attempt{}, refundEntry(1000)), []money.Won{0, 0}},
		"a receipt that an earlier release stored follows the gateway's refunds only": {
			sold(payment.Attempt{Details: named}, manualEntry(2000), refundEntry(1000)), []money.Won{price, 0, -1000},
		},
		"a rejected receipt": {sold(ofGateway(payment.GatewayReceipt{Status: payment.ReceiptFailed, Excess: -price})), []money.Won{0}},
		"a refund that the gateway's receipt has not followed": {
			sold(ofGateway(payment.GatewayReceipt{Issued: price, Excess: 1000}), refundEntry(1000)), []money.Won{price, 0},
		},
		"a manual refund's part, cancelled in the console": {
			sold(ofGateway(payment.GatewayReceipt{Issued: price, Excess: -2000}), manualEntry(2000)), []money.Won{price, -2000},
		},
		"a part that was cancelled with no refund": {sold(ofGateway(payment.GatewayReceipt{Issued: price, Excess: -2000})), []money.Won{price - 2000}},
		"our receipt, issued between two refunds": {
			sold(own(price-1000, price-3000), refundEntry(1000), manualEntry(2000)), []money.Won{price - 1000, 0, -2000},
		},
		"our receipt, whose cancel is still to come": {sold(own(price, price), refundEntry(1000)), []money.Won{price, 0}},
		"a refund that was taken back":               {sold(own(price, price), manualEntry(2000), takeBack), []money.Won{price, 0, 0}},
	} {
		require.Equal(t, tc.want, tc.order.ReceiptedParts(), name)
	}
}

func TestBookings_SplitEachRefundOfAWalletsPayment(t *testing.T) {
	t.Parallel()
	wallet := payment.Attempt{Details: &payment.Details{CardAmount: 10_000, PointAmount: 5000}}
	stated := refundEntry(6000)
	stated.Points = -5000
	for name, tc := range map[string]struct {
		refunds payment.Ledger
		want    []payment.WalletParts
	}{
		"the points go back last":      {payment.Ledger{refundEntry(6000), refundEntry(9000)}, []payment.WalletParts{{Card: -6000}, {Card: -4000, Points: -5000}}},
		"unless the gateway says so":   {payment.Ledger{stated, refundEntry(9000)}, []payment.WalletParts{{Card: -1000, Points: -5000}, {Card: -9000}}},
		"no more points than are left": {payment.Ledger{stated, stated}, []payment.WalletParts{{Card: -1000, Points: -5000}, {Card: -6000}}},
		"a manual refund has no parts": {payment.Ledger{manualEntry(6000)}, []payment.WalletParts{{}}},
	} {
		var got []payment.WalletParts
		for _, b := range sold(wallet, tc.refunds...).Bookings()[1:] {
			got = append(got, b.Parts)
		}
		require.Equal(t, tc.want, got, name)
	}
}

func TestBookings_ARefundTakesTheTaxExemptPartThatItsCancelStates(t *testing.T) {
	t.Parallel()
	s := started(t).sees(changed(charged(price), func(seen *payment.Observation) { seen.Payment.TaxExempt = 600 }))
	cup, rest := untaggedCancel("c1", 300), untaggedCancel("c2", price-300)
	cup.TaxExempt = 300
	var got []money.Won
	for _, b := range s.sees(charged(0, cup, rest)).Bookings() {
		got = append(got, b.TaxExempt)
	}
	require.Equal(t, []money.Won{600, -300, -300}, got)
}

func TestBookings_APendingCancelDoesNotReopenTheSale(t *testing.T) {
	t.Parallel()
	for status, want := range map[payment.ReceiptStatus]bool{payment.ReceiptPending: true, payment.ReceiptIssued: false} {
		own := &payment.OwnReceipt{Latest: payment.Receipt{Status: status}, Undecided: true}
		bookings := sold(payment.Attempt{OwnReceipt: own}, refundEntry(1000)).Bookings()
		require.Equal(t, want, bookings[0].ReceiptUndecided, status)
		require.True(t, bookings[1].ReceiptUndecided, status)
	}
}

func TestBooking_HoldsNoPointer(t *testing.T) {
	t.Parallel()
	for field := range reflect.TypeFor[payment.Booking]().Fields() {
		require.NotEqual(t, reflect.Pointer, field.Type.Kind(), field.Name)
	}
}

func TestNewSales_AddUpToTheLedgersSales(t *testing.T) {
	t.Parallel()
	const first, next = "2026-12-31", "2027-01-01"
	undone := payment.Entry{Kind: payment.EntryDepositReversal, Amount: -price, Reverses: 1, At: epoch.Add(24 * time.Hour)}
	again := payment.Entry{Kind: payment.EntryCharge, Amount: price, At: undone.At}
	o := sold(payment.Attempt{}, manualEntry(2000), undone, again)
	ledger := o.Entries
	for i, want := range []payment.SalesByDay{
		{{Day: first, Sales: 1, Charged: price}},
		{{Day: first, Refunded: 2000}},
		{{Day: first, Sales: -1, Charged: -price, Refunded: -2000}},
		{{Day: first, Refunded: 2000}, {Day: next, Sales: 1, Charged: price}},
	} {
		o.Entries, o.NewEntries = ledger[:i+1], 1
		require.Equal(t, want, o.NewSales(), "entry %d", i+1)
	}
}

func TestOutcomeUnknownSince(t *testing.T) {
	t.Parallel()
	for name, from := range map[string]setup{"an approval": started, "a charge": charging, "a net-cancel": netCanceling, "a refund": refunding} {
		require.NotZero(t, from(t).OutcomeUnknownSince(false), name)
		require.Zero(t, from(t).OutcomeUnknownSince(true), name)
	}
	for name, from := range map[string]setup{"paid": paid, "an open account": waiting, "stray money that is in the ledger": stray} {
		require.Zero(t, from(t).OutcomeUnknownSince(false), name)
	}
}
