package gateways_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/twins"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// cashFixture is a gateway under test, with no payment yet.
type cashFixture struct {
	gateway.Gateway
	*testkit.InMemory
	t         *testing.T
	simulated *fakepg.Gateway
}

const cashOrder = "SHOP-cash_1"

var issue = cashreceipt.Outgoing{Ref: cashOrder + "_c1", Amount: 15_000, TaxFree: 4000, Type: payment.CashReceiptBusiness, Number: "1234567891"}

func (f cashFixture) issuer() gateway.ReceiptIssuer { return f.Gateway.(gateway.ReceiptIssuer) }

func (f cashFixture) issue() cashreceipt.Row {
	f.t.Helper()
	reply := f.issuer().IssueReceipt(f.t.Context(), issue, strings.Repeat("제주 감귤 ", 30))
	require.Equal(f.t, payment.Found, reply.Verdict, "%+v", reply)
	return reply.Row
}

func (f cashFixture) cancel(key, number string, amount, taxFree money.Won) cashreceipt.Reply {
	call := cashreceipt.Outgoing{Ref: issue.Ref + "x" + number, Key: key, Amount: amount, TaxFree: taxFree, Whole: amount == issue.Amount}
	return f.issuer().CancelReceipt(f.t.Context(), call)
}

// read returns the status of a receipt's issue and what the receipt stands for, by whichever look-up the gateway has.
func (f cashFixture) read(key string) (status payment.ReceiptStatus, standing *money.Won) {
	f.t.Helper()
	if reader, reads := f.Gateway.(gateway.ReceiptReader); reads {
		seen := reader.ReadReceipt(f.t.Context(), key)
		require.Equal(f.t, payment.Found, seen.Verdict)
		return seen.Issue.Status, seen.Balance
	}
	f.Clock.Advance(f.simulated.Lag())
	rows, answer := f.Gateway.(gateway.ReceiptLister).ReceiptsOn(f.t.Context(), clock.DayOf(f.Clock.Now()))
	require.Equal(f.t, payment.Found, answer.Verdict)
	standing = new(money.Won)
	for _, row := range rows {
		require.Equal(f.t, []string{issue.Ref, key}, []string{row.Ref, row.Key})
		switch {
		case !row.Cancel:
			if status = row.Status; status != payment.ReceiptFailed {
				*standing += row.Amount
			}
		case row.Status != payment.ReceiptFailed:
			*standing -= row.Amount
		}
	}
	return status, standing
}

// shows checks a look-up against the gateway's ledger. A gateway that hides the outcome may leave one of the two out.
func (f cashFixture) shows(key string, want payment.ReceiptStatus, amount money.Won) {
	f.t.Helper()
	require.EqualValues(f.t, amount, f.simulated.Receipts("").Standing())
	status, standing := f.read(key)
	mayHide := f.simulated.HasAny(f.simulated.Traits().HidesReceiptOutcome)
	require.True(f.t, status == want || mayHide && status == "", "the status is %q", status)
	require.True(f.t, standing != nil && *standing == amount || mayHide && standing == nil, "the balance is %v", standing)
	require.True(f.t, status != "" || standing != nil)
}

func (f cashFixture) pay(purchase fakepg.Purchase) gateway.Query {
	f.t.Helper()
	purchase.OrderID, purchase.Amount = cashOrder, 15_000
	query := gateway.Query{PGOrderID: cashOrder, PaymentKey: f.simulated.Authenticate(purchase).Key}
	require.Equal(f.t, payment.Found, f.Approve(f.t.Context(), query, query.PaymentKey, 15_000).Verdict)
	return query
}

func (f cashFixture) lookUp(query gateway.Query) payment.Snapshot {
	f.t.Helper()
	answer := f.LookUp(f.t.Context(), query)
	require.Equal(f.t, payment.Found, answer.Verdict)
	return answer.Payment
}

func (f cashFixture) refund(query gateway.Query, number string, amount money.Won) payment.Verdict {
	balance := money.Won(f.simulated.Entries("").Net())
	return f.Refund(f.t.Context(), query, payment.Refund{
		Ref: cashOrder + "_r" + number, Amount: amount, Reason: "파손", BalanceBefore: balance, Full: amount == 15_000,
	}).Verdict
}

func (f cashFixture) atGateway(_ fakepg.Payment, err error) {
	f.t.Helper()
	require.NoError(f.t, err)
}

// showsOwnReceipt checks what a payment shows of the gateway's own receipt against the gateway's ledger.
func (f cashFixture) showsOwnReceipt(query gateway.Query, want payment.ReceiptStatus) {
	f.t.Helper()
	shown := f.lookUp(query).Receipt
	require.NotNil(f.t, shown)
	require.Equal(f.t, f.simulated.HasAny(f.simulated.Traits().HidesOwnReceiptChanges), shown.HidesCancels)
	if !shown.HidesCancels {
		require.Equal(f.t, want, shown.Status)
		require.EqualValues(f.t, f.simulated.Receipts("").Standing(), shown.Issued-shown.Canceled)
	}
}

// receiptContract is what the rest of hanbeon relies on from every gateway that has cash receipts.
var receiptContract = map[string]func(*testing.T, cashFixture){
	"an issue arrives whole, and its repeat issues nothing and is no refusal": func(t *testing.T, f cashFixture) {
		row := f.issue()
		again := f.issuer().IssueReceipt(t.Context(), issue, "감귤")
		require.True(t, again.Row == row || again.Verdict == payment.Unknown && again.Cause == payment.CauseDuplicate, "%+v", again)

		receipts := f.simulated.Receipts(cashOrder)
		require.Len(t, receipts, 1)
		r := receipts[0]
		require.Equal(t, []any{r.OrderID, r.Key, r.IssueNumber()}, []any{row.Ref, row.Key, row.IssueNumber})
		require.Equal(t, []any{fakepg.BusinessReceipt, issue.Number, int64(4000)}, []any{r.Type, r.Number, r.Issue().TaxFree})
		f.shows(row.Key, payment.ReceiptPending, 15_000)
		f.simulated.AnswerReceipts("")
		f.shows(row.Key, payment.ReceiptIssued, 15_000)
	},
	"a number that is not digits is refused": func(t *testing.T, f cashFixture) {
		wrong := issue
		wrong.Number = "123-45-67891"
		require.Equal(t, payment.Refused, f.issuer().IssueReceipt(t.Context(), wrong, "감귤").Verdict)
		require.Empty(t, f.simulated.Receipts(""))
	},
	"a rejection shows only when the tax office answers": func(t *testing.T, f cashFixture) {
		require.NoError(t, f.simulated.RejectReceipt(fakepg.Rejection{OrderID: cashOrder}))
		key := f.issue().Key
		f.shows(key, payment.ReceiptPending, 15_000)
		f.simulated.AnswerReceipts(cashOrder)
		f.shows(key, payment.ReceiptFailed, 0)
		require.Equal(t, payment.Refused, f.cancel(key, "1", 15_000, 4000).Verdict)
	},
	"a partial cancel acts once under its id, and never beyond what stands": func(t *testing.T, f cashFixture) {
		key := f.issue().Key
		f.simulated.AnswerReceipts("")
		require.Equal(t, payment.Found, f.cancel(key, "1", 3000, 1000).Verdict)
		require.NotEqual(t, payment.Refused, f.cancel(key, "1", 3000, 1000).Verdict)
		f.shows(key, payment.ReceiptIssued, 12_000)
		can, err := f.issuer().ReceiptCapabilities()
		require.NoError(t, err)
		_, taxFree := f.simulated.Receipts("")[0].Standing()
		require.Equal(t, can.SplitsCancels, taxFree == 3000)

		require.Equal(t, payment.Refused, f.cancel(key, "2", 13_000, 3000).Verdict)
		require.Equal(t, payment.Found, f.cancel(key, "3", 12_000, 3000).Verdict)
		f.shows(key, payment.ReceiptIssued, 0)
	},
	"a cancel that the tax office rejects leaves the receipt standing": func(t *testing.T, f cashFixture) {
		key := f.issue().Key
		f.simulated.AnswerReceipts("")
		require.Equal(t, payment.Found, f.cancel(key, "1", 15_000, 4000).Verdict)
		require.NoError(t, f.simulated.RejectReceipt(fakepg.Rejection{Key: key, Cancel: true}))
		f.shows(key, payment.ReceiptIssued, 0)
		f.simulated.AnswerReceipts("")
		f.shows(key, payment.ReceiptIssued, 15_000)
	},
	"a cancel before the tax office's answer is taken or refused": func(t *testing.T, f cashFixture) {
		verdict := f.cancel(f.issue().Key, "1", 15_000, 4000).Verdict
		if f.simulated.Has(fakepg.RefusesEarlyReceiptCancel) {
			require.Equal(t, []any{payment.Refused, int64(15_000)}, []any{verdict, f.simulated.Receipts("").Standing()})
		} else {
			require.Equal(t, []any{payment.Found, int64(0)}, []any{verdict, f.simulated.Receipts("").Standing()})
		}
	},
	"a lost call proves nothing": func(t *testing.T, f cashFixture) {
		f.Lose("")
		require.Equal(t, payment.Answer{Cause: payment.CauseNoReply}, f.issuer().IssueReceipt(t.Context(), issue, "감귤").Answer)
		require.Equal(t, payment.Answer{Cause: payment.CauseNoReply}, f.cancel("key", "1", 1, 0).Answer)
	},
	"a payment neither shows nor reduces a receipt that we issued": func(t *testing.T, f cashFixture) {
		query := f.pay(fakepg.Purchase{Method: fakepg.Transfer})
		f.issue()
		require.Equal(t, payment.Found, f.refund(query, "1", 15_000))
		require.Nil(t, f.lookUp(query).Receipt)
		require.EqualValues(t, 15_000, f.simulated.Receipts("").Standing())
	},
	"the gateway's own receipt may show late, and follows refunds": func(t *testing.T, f cashFixture) {
		query := f.pay(fakepg.Purchase{Method: fakepg.Transfer, CashReceipt: true, ReceiptDelaySeconds: 3600})
		require.Nil(t, f.lookUp(query).Receipt)
		f.Clock.Advance(fakepg.TaxOfficeDelay)
		f.showsOwnReceipt(query, payment.ReceiptIssued)
		require.Equal(t, payment.Found, f.refund(query, "1", 3000))
		require.Equal(t, f.simulated.Has(fakepg.KeepsReceiptOnRefund), f.simulated.Receipts("").Standing() != 12_000)
		f.showsOwnReceipt(query, payment.ReceiptIssued)
		require.Equal(t, payment.Found, f.refund(query, "2", 12_000))
		f.showsOwnReceipt(query, payment.ReceiptIssued)
	},
	"the gateway's own receipt ends with a full refund": func(t *testing.T, f cashFixture) {
		query := f.pay(fakepg.Purchase{Method: fakepg.Transfer, CashReceipt: true})
		f.showsOwnReceipt(query, payment.ReceiptPending)
		f.simulated.AnswerReceipts("")
		require.Equal(t, payment.Found, f.refund(query, "1", 15_000))
		f.showsOwnReceipt(query, payment.ReceiptIssued)
	},
	"the gateway's own receipt can be rejected": func(t *testing.T, f cashFixture) {
		require.NoError(t, f.simulated.RejectReceipt(fakepg.Rejection{}))
		query := f.pay(fakepg.Purchase{Method: fakepg.Transfer, CashReceipt: true})
		f.simulated.AnswerReceipts("")
		f.showsOwnReceipt(query, payment.ReceiptFailed)
	},
	"a deposit that is undone and made again has one receipt": func(t *testing.T, f cashFixture) {
		query := f.pay(fakepg.Purchase{Method: fakepg.VirtualAccount, CashReceipt: true})
		require.Nil(t, f.lookUp(query).Receipt)
		f.atGateway(f.simulated.Deposit(query.PaymentKey))
		f.atGateway(f.simulated.ReverseDeposit(query.PaymentKey))
		require.Zero(t, f.simulated.Receipts("").Standing())
		f.atGateway(f.simulated.Deposit(query.PaymentKey))
		require.EqualValues(t, 15_000, f.simulated.Receipts("").Standing())
		f.showsOwnReceipt(query, payment.ReceiptPending)
	},
}

var parcel = payment.Delivery{Courier: "CJ", TrackingNumber: "600012345678"}

// escrowContract is what the rest of hanbeon relies on from every gateway that has escrow.
var escrowContract = map[string]func(*testing.T, cashFixture){
	"an account shows its escrow at once, and any key only after the deposit": func(t *testing.T, f cashFixture) {
		query := f.pay(fakepg.Purchase{Method: fakepg.VirtualAccount, Escrow: true})
		want := &payment.ShownEscrow{Tracked: f.simulated.Traits().TracksEscrow}
		require.Equal(t, want, f.lookUp(query).Escrow)
		funded, err := f.simulated.Deposit(query.PaymentKey)
		if require.NoError(t, err); want.Tracked {
			want.Key = funded.Held.Key
		}
		require.Equal(t, want, f.lookUp(query).Escrow)
	},
	"a refund that the escrow forbids is a refusal": func(t *testing.T, f cashFixture) {
		query := f.pay(fakepg.Purchase{Method: fakepg.Transfer, Escrow: true})
		refunds := func(number string, allowed bool) {
			before, verdict := f.simulated.Entries("").Net(), f.refund(query, number, 1000)
			require.Equal(t, map[bool]payment.Verdict{true: payment.Found, false: payment.Refused}[allowed], verdict, number)
			require.Equal(t, allowed, f.simulated.Entries("").Net() < before, number)
		}
		refunds("1", f.simulated.Has(fakepg.AllowsPartialBeforeDelivery))
		f.atGateway(f.simulated.ConsoleDelivery(query.PaymentKey))
		refunds("2", false)
		require.Empty(t, f.simulated.Settled())
		f.Clock.Advance(fakepg.TransitTime + fakepg.SilenceConfirms)
		require.NotEmpty(t, f.simulated.Settled())
		locked := f.simulated.Traits().LocksConfirmedEscrow
		if refunds("3", !locked && !f.simulated.Has(fakepg.RefusesPartialAfterConfirmation)); locked {
			require.Equal(t, payment.Refused, f.refund(query, "4", 15_000))
		}
	},
	"a full refund before the confirmation is paid": func(t *testing.T, f cashFixture) {
		query := f.pay(fakepg.Purchase{Method: fakepg.Transfer, Escrow: true})
		f.atGateway(f.simulated.RequestEscrowCancel(query.PaymentKey))
		require.Equal(t, payment.Found, f.refund(query, "1", 15_000))
		require.Zero(t, f.simulated.Entries("").Net())
		if tracker, tracks := f.Gateway.(gateway.EscrowTracker); tracks {
			state, _ := tracker.ReadEscrow(t.Context(), f.lookUp(query).Escrow.Key)
			require.Equal(t, payment.EscrowCanceled, state.Status)
		}
	},
}

// trackerContract is for a gateway whose API reads an escrow and takes its deliveries.
var trackerContract = map[string]func(*testing.T, cashFixture){
	"each product takes a delivery, and every answer about one is definite": func(t *testing.T, f cashFixture) {
		tracker, query := f.Gateway.(gateway.EscrowTracker), f.pay(fakepg.Purchase{Method: fakepg.Transfer, Escrow: true, EscrowProducts: 2})
		key, now := f.lookUp(query).Escrow.Key, f.Clock.Now()
		held := func() []fakepg.Delivery {
			p, _ := f.simulated.Payment(query.PaymentKey)
			return p.Held.Deliveries
		}
		state, _ := tracker.ReadEscrow(t.Context(), key)
		require.Len(t, state.Products, 2)
		require.Equal(t, payment.Refused, tracker.RegisterDelivery(t.Context(), state.Products[0], "bad", payment.Delivery{Courier: "NOBODY"}, now).Verdict)
		for _, product := range slices.Concat(state.Products, state.Products) {
			require.Equal(t, payment.Found, tracker.RegisterDelivery(t.Context(), product, "ref-"+product, parcel, now).Verdict)
		}
		require.Len(t, held(), 2)
		state, _ = tracker.ReadEscrow(t.Context(), key)
		require.True(t, state.Delivered())

		definite := func(answer payment.Answer, took bool) {
			require.Equal(t, map[bool]payment.Verdict{true: payment.Found, false: payment.Refused}[took], answer.Verdict)
			require.Equal(t, took, answer.Reason.Code == "")
		}
		definite(tracker.RegisterDelivery(t.Context(), state.Products[0], "other", parcel, now), len(held()) == 3)
		other := payment.Delivery{Courier: "HJ", TrackingNumber: "500012345678"}
		definite(tracker.CorrectDelivery(t.Context(), state.Deliveries[0], other, now), held()[0].Parcel == fakepg.Parcel(other))
	},
	"each of the buyer's moves shows, and any webhook names the payment": func(t *testing.T, f cashFixture) {
		query := f.pay(fakepg.Purchase{Method: fakepg.Transfer, Escrow: true})
		f.simulated.Notify = func(hook fakepg.Webhook) {
			notice, ok := gateway.Accounts{f.Gateway}.ReadWebhook(http.Header{}, hook.Body)
			require.True(t, ok)
			require.Equal(t, query.PaymentKey, notice.PaymentKey)
		}
		for _, step := range []struct {
			move func(string) (fakepg.Payment, error)
			want payment.EscrowStatus
		}{
			{f.simulated.RequestEscrowCancel, payment.EscrowCancelRequested}, {f.simulated.WithdrawEscrowCancel, payment.EscrowInProgress},
			{f.simulated.ConsoleDelivery, payment.EscrowInProgress}, {f.simulated.ConfirmEscrow, payment.EscrowConfirmed},
		} {
			f.atGateway(step.move(query.PaymentKey))
			state, answer := f.Gateway.(gateway.EscrowTracker).ReadEscrow(t.Context(), f.lookUp(query).Escrow.Key)
			require.Equal(t, []any{payment.Found, step.want}, []any{answer.Verdict, state.Status})
		}
	},
}

// runCashContract runs a contract with no quirk, with each of the quirks alone, and with all the gateway's open quirks.
func runCashContract(t *testing.T, name payment.GatewayName, contract map[string]func(*testing.T, cashFixture), quirks []fakepg.Quirk) {
	t.Helper()
	sets := map[fakepg.Quirk][]fakepg.Quirk{"plain": nil, "open": twins.All[name].Protocol.Quirks().Open}
	for _, quirk := range quirks {
		sets[quirk] = []fakepg.Quirk{quirk}
	}
	for label, set := range sets {
		for rule, test := range contract {
			t.Run(string(name)+"/"+string(label)+"/"+rule, func(t *testing.T) {
				s := testkit.NewInMemory(t)
				g, err := s.Gateways.Open(t.Context(), name)
				require.NoError(t, err)
				s.Simulated[name].SetQuirks(set...)
				test(t, cashFixture{g, s, t, s.Simulated[name]})
			})
		}
	}
}

func TestReceiptContract(t *testing.T) {
	t.Parallel()
	for _, name := range gateways.All.Names() {
		if twin := twins.All[name].Protocol; twin.Traits().IssuesReceipts {
			runCashContract(t, name, receiptContract, twin.Quirks().Receipts)
		}
	}
}

func TestEscrowContract(t *testing.T) {
	t.Parallel()
	for _, name := range gateways.All.Names() {
		twin := twins.All[name].Protocol
		quirks := slices.DeleteFunc(twin.Quirks().Escrow, func(q fakepg.Quirk) bool { return q == fakepg.EscrowNotContracted })
		if twin.Traits().HasEscrow {
			runCashContract(t, name, escrowContract, quirks)
			runCashContract(t, name, map[string]func(*testing.T, cashFixture){
				"a payment that was approved as ordinary shows no escrow": func(t *testing.T, f cashFixture) {
					shown := f.lookUp(f.pay(fakepg.Purchase{Method: fakepg.Transfer, Escrow: true})).Escrow
					require.Equal(t, f.simulated.Has(fakepg.EscrowNotContracted), shown == nil)
				},
			}, []fakepg.Quirk{fakepg.EscrowNotContracted})
		}
		if twin.Traits().TracksEscrow {
			runCashContract(t, name, trackerContract, quirks)
		}
	}
}
