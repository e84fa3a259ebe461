package books

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

func TestVAT_OfAnOrderRefundedInPiecesAddsUpToZero(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 1))
	upTo := func(n money.Won) money.Won { return money.Won(rng.Int64N(int64(n) + 1)) }
	for range 2000 {
		taxable, taxFree := 1+upTo(100_000), upTo(1)*upTo(50_000)
		o := &payment.Order{Attempts: []payment.Attempt{{}}, Entries: payment.Ledger{{Kind: payment.EntryCharge, Sale: true, Amount: taxable + taxFree, TaxFree: taxFree}}}
		for taxable+taxFree > 0 {
			x, y := upTo(taxable), upTo(taxFree)
			o.Entries, taxable, taxFree = append(o.Entries, payment.Entry{Kind: payment.EntryRefund, Sale: true, Amount: -x - y, TaxFree: -y}), taxable-x, taxFree-y
		}
		var sum [3]money.Won
		for _, line := range linesOf(o.Bookings(), false, nil) {
			sum = [3]money.Won{sum[0] + line.Supply(), sum[1] + line.VAT, sum[2] + line.TaxFree}
			require.EqualValues(t, math.Round(float64(sum[0]+sum[1])/11), sum[1], "the VAT of the balance, as the gateways show it")
		}
		require.Zero(t, sum)
	}
}

func TestLinesOf_ClassifiesEntries(t *testing.T) {
	t.Parallel()
	type shown struct {
		Class                Class
		Supply, VAT, TaxFree money.Won
	}
	sale := payment.Entry{Kind: payment.EntryCharge, Sale: true, Amount: 16_000, TaxFree: 5000}
	for name, tc := range map[string]struct {
		entries payment.Ledger
		want    []shown
	}{
		"a sale and a refund": {
			payment.Ledger{sale, {Kind: payment.EntryRefund, Sale: true, Amount: -2100, TaxFree: -1000}},
			[]shown{{Sale, 10_000, 1000, 5000}, {Refund, -1000, -100, -1000}},
		},
		"a net-cancel": {
			payment.Ledger{{Kind: payment.EntryCharge, Amount: 11_000}, {Kind: payment.EntryReturn, Amount: -11_000}},
			[]shown{{Class: NoSale}, {Class: NoSale}},
		},
		"a deposit that is undone and made again": {
			payment.Ledger{sale, {Kind: payment.EntryDepositReversal, Sale: true, Amount: -16_000, TaxFree: -5000, Reverses: 1}, sale},
			[]shown{{Class: Undone}, {Class: Undone}, {Sale, 10_000, 1000, 5000}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			order := &payment.Order{Attempts: []payment.Attempt{{}}, Entries: tc.entries}
			var got []shown
			for _, line := range linesOf(order.Bookings(), false, nil) {
				got = append(got, shown{line.Class, line.Supply(), line.VAT, line.TaxFree})
			}
			require.Equal(t, tc.want, got)
			require.Empty(t, linesOf(order.Bookings(), true, nil), "test payments in live books")
		})
	}
}

func TestLinesOf_MoneyOnAPersonsWord(t *testing.T) {
	t.Parallel()
	type shown struct {
		Class                           Class
		ByHand, Unconfirmed, ExpectsRow bool
	}
	refund := func(id string) payment.Entry {
		return payment.Entry{Kind: payment.EntryRefund, Sale: true, Amount: -1100, RefundID: id, ByHand: true, Vouched: id == "sent"}
	}
	correction := func(id string) payment.Entry {
		return payment.Entry{Kind: payment.EntryCorrection, Sale: true, Amount: 1100, RefundID: id, ByHand: true, Reverses: 1}
	}
	vouchedReturn := payment.Entry{Kind: payment.EntryReturn, Amount: -1100, Vouched: true}
	for name, tc := range map[string]struct {
		entries payment.Ledger
		want    []shown
	}{
		"a manual refund":                   {payment.Ledger{refund("manual")}, []shown{{Class: Refund, ByHand: true}}},
		"a manual refund, taken back":       {payment.Ledger{refund("manual"), correction("manual")}, []shown{{Class: Undone, ByHand: true}, {Class: Undone, ByHand: true}}},
		"an unconfirmed refund":             {payment.Ledger{refund("sent")}, []shown{{Class: Refund, Unconfirmed: true, ExpectsRow: true}}},
		"an unconfirmed refund, taken back": {payment.Ledger{refund("sent"), correction("sent")}, []shown{{Class: Undone}, {Class: Undone}}},
		"an unconfirmed return":             {payment.Ledger{vouchedReturn}, []shown{{Class: NoSale, Unconfirmed: true, ExpectsRow: true}}},
		"an unconfirmed return, corrected": {
			payment.Ledger{vouchedReturn, {Kind: payment.EntryCorrection, Amount: 1100, Reverses: 1}}, []shown{{Class: Undone}, {Class: Undone}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			refunds := []payment.Refund{{RefundID: "manual", Source: payment.SourceManual}, {RefundID: "sent", Source: payment.SourceAPI}}
			var got []shown
			for _, line := range linesOf((&payment.Order{Attempts: []payment.Attempt{{}}, Refunds: refunds, Entries: tc.entries}).Bookings(), false, nil) {
				got = append(got, shown{line.Class, line.ByHand, line.Unconfirmed, line.ExpectsRow()})
			}
			require.Equal(t, tc.want, got)
		})
	}
}

func TestLinesOf_MethodAndEvidence(t *testing.T) {
	t.Parallel()
	type shown struct {
		Method   payment.MethodKind
		Word     string
		Evidence Evidence
	}
	for name, tc := range map[string]struct {
		word    string
		details *payment.Details
		want    shown
	}{
		"a card":                  {"카드", &payment.Details{Kind: payment.MethodCard}, shown{payment.MethodCard, "", ByCard}},
		"easy pay with a card":    {"카드", &payment.Details{Kind: payment.MethodEasyPay, CardNumber: "1234****"}, shown{payment.MethodEasyPay, "", ByCard}},
		"easy pay with points":    {"간편결제", &payment.Details{Kind: payment.MethodEasyPay}, shown{payment.MethodEasyPay, "", ByOther}},
		"a card with no details":  {"카드", nil, shown{payment.MethodCard, "", ByCard}},
		"a phone with no details": {"휴대폰", nil, shown{payment.MethodPhone, "", ByOther}},
		"a word learnt later":     {"휴대폰", &payment.Details{Kind: payment.MethodOther}, shown{payment.MethodPhone, "", ByOther}},
		"an unknown word":         {"새 수단", &payment.Details{Kind: payment.MethodOther}, shown{"", "새 수단", ByOther}},
		"a transfer with a cash receipt": {
			"계좌이체", &payment.Details{Kind: payment.MethodTransfer, CashReceipt: &payment.CashReceipt{}}, shown{payment.MethodTransfer, "", ByCashReceipt},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			line := linesOf((&payment.Order{
				Amount: 1000, Attempts: []payment.Attempt{{Gateway: "toss", Status: payment.AttemptCompleted, Method: tc.word, Details: tc.details}},
				Entries: payment.Ledger{{Kind: payment.EntryCharge, Sale: true, Amount: 1000}},
			}).Bookings(), false, gateways.All)[0]
			require.Equal(t, tc.want, shown{line.Method, line.MethodWord, line.Evidence})
		})
	}
}

func TestTakeMethodFromRow_OnlyIfTheLineHasNone(t *testing.T) {
	t.Parallel()
	for had, want := range map[payment.MethodKind]payment.MethodKind{"": payment.MethodCard, payment.MethodEasyPay: payment.MethodEasyPay} {
		line := &Line{Gateway: "toss", Method: had, Row: with(new(Row), func(r *Row) { r.Method = "카드" })}
		line.takeMethodFromRow(gateways.All)
		require.Equal(t, want, line.Method)
	}
}
