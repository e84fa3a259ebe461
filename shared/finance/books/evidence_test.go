package books

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

func TestShares_OfASplitPaymentRefundedInPiecesAddUpToZero(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(2, 2))
	upTo := func(n money.Won) money.Won { return money.Won(rng.Int64N(int64(n) + 1)) }
	for range 2000 {
		taxable, taxFree := 1+upTo(100_000), upTo(1)*upTo(50_000)
		points := upTo(taxable + taxFree)
		o := &payment.Order{
			Attempts: []payment.Attempt{{Details: &payment.Details{CardAmount: taxable + taxFree - points, PointAmount: points}}},
			Entries:  payment.Ledger{{Kind: payment.EntryCharge, Sale: true, Amount: taxable + taxFree, TaxFree: taxFree, TaxExempt: upTo(1) * upTo(taxable)}},
		}
		for taxable+taxFree > 0 {
			x, y := upTo(taxable), upTo(taxFree)
			refund := payment.Entry{Kind: payment.EntryRefund, Sale: true, Amount: -x - y, TaxFree: -y, Points: -upTo(1) * upTo(x+y)}
			o.Entries, taxable, taxFree = append(o.Entries, refund), taxable-x, taxFree-y
		}
		sums := map[Evidence]Share{}
		for _, line := range linesOf(o.Bookings(), false, nil) {
			sum := Share{Evidence: line.Evidence}
			for _, share := range line.Shares() {
				sum, sums[share.Evidence] = sum.Plus(share), sums[share.Evidence].Plus(share)
			}
			require.Equal(t, line.whole(), sum)
		}
		for evidence, sum := range sums {
			require.Zero(t, sum, evidence)
		}
	}
}

func TestShares_FollowWhatStands(t *testing.T) {
	t.Parallel()
	card := payment.Booking{Class: Sale, Amount: 11_000, Method: payment.MethodCard}
	for name, tc := range map[string]struct {
		bookings []payment.Booking
		// want is the last line's amount by card, by cash receipt and by other.
		want [3]money.Won
	}{
		"a card's refund":        {[]payment.Booking{card, {Class: Refund, Amount: -1100, Method: payment.MethodCard}}, [3]money.Won{-1100, 0, 0}},
		"a card's manual refund": {[]payment.Booking{card, {Class: Refund, Amount: -1100, Method: payment.MethodCard, ByHand: true}}, [3]money.Won{0, 0, -1100}},
		"a wallet that shows a card number, and was paid by points": {
			[]payment.Booking{{Class: Sale, Amount: 5000, HasCardNumber: true, Parts: payment.WalletParts{Points: 5000}}}, [3]money.Won{0, 0, 5000},
		},
		"a wallet's money and points, with a receipt of no stated amount": {
			[]payment.Booking{{Class: Sale, Amount: 5000, Receipted: 5000, Parts: payment.WalletParts{Money: 4000, Points: 1000}}}, [3]money.Won{0, 4000, 1000},
		},
	} {
		lines := linesOf(tc.bookings, false, nil)
		last := lines[len(lines)-1]
		require.Equal(t, tc.want, [3]money.Won{last.AmountBy(ByCard), last.AmountBy(ByCashReceipt), last.AmountBy(ByOther)}, name)
	}
}

func TestShares_KeepTheProportionsOfWhatIsLeft(t *testing.T) {
	t.Parallel()
	wallet := payment.Booking{Class: Sale, Amount: 22_000, TaxFree: 11_000, Parts: payment.WalletParts{Card: 20_000, Points: 2000}}
	taxFreeBack := func(parts payment.WalletParts, byHand bool) payment.Booking {
		return payment.Booking{Class: Refund, Amount: -11_000, TaxFree: -11_000, Parts: parts, ByHand: byHand}
	}
	receiptedLater := payment.Booking{Class: Sale, Amount: 33_000, TaxFree: 11_000, Receipted: 22_000}
	for name, tc := range map[string]struct {
		bookings []payment.Booking
		// want is the sum of the shares by card, by cash receipt and by other.
		want []Share
	}{
		"the tax-free goods go back to the card": {
			[]payment.Booking{wallet, taxFreeBack(payment.WalletParts{Card: -11_000}, false)}, []Share{{Amount: 9000, VAT: 818}, {}, {Amount: 2000, VAT: 182}},
		},
		"the points go back first": {
			[]payment.Booking{wallet, taxFreeBack(payment.WalletParts{Card: -9000, Points: -2000}, false)}, []Share{{Amount: 11_000, VAT: 1000}, {}, {}},
		},
		"a receipt that was issued after the refund": {
			[]payment.Booking{receiptedLater, taxFreeBack(payment.WalletParts{}, false)}, []Share{{}, {Amount: 22_000, VAT: 2000}, {}},
		},
		"a receipt that was issued after a manual refund": {
			[]payment.Booking{receiptedLater, taxFreeBack(payment.WalletParts{}, true)}, []Share{{}, {Amount: 22_000, VAT: 2000}, {}},
		},
		"a manual refund leaves the card slip as it is": {
			[]payment.Booking{{Class: Sale, Amount: 22_000, TaxFree: 11_000, Method: payment.MethodCard}, taxFreeBack(payment.WalletParts{}, true)},
			[]Share{{Amount: 22_000, VAT: 1000, TaxFree: 11_000}, {}, {Amount: -11_000, TaxFree: -11_000}},
		},
	} {
		got := make([]Share, len(Evidences()))
		for _, line := range linesOf(tc.bookings, false, nil) {
			require.NotZero(t, line.AmountBy(line.Evidence), name)
			for _, share := range line.Shares() {
				row := slices.Index(Evidences(), share.Evidence)
				got[row] = got[row].Plus(share)
			}
		}
		require.Equal(t, tc.want, got, name)
	}
}
