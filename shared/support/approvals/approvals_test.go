package approvals_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/orders/ordersfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/refunds"
	"hanbeon/shared/support/approval"
	"hanbeon/shared/support/approvals"
	"hanbeon/shared/support/staff"
	"hanbeon/tests/testkit"
)

const junior = "junior@shop.example"

var (
	senior  = actor.Staff("senior@shop.example", actor.Support)
	finance = actor.Staff("finance@shop.example", actor.Finance)
)

// desk has one paid order, and a junior member who may refund 5,000 won of an order alone.
type desk struct {
	*testkit.InMemory
	approvals.Approvals
	t       *testing.T
	refunds refunds.Refunds
	junior  actor.Actor
	order   *payment.Order
}

func setUp(t *testing.T, method fakepg.Method) *desk {
	t.Helper()
	s := testkit.NewInMemory(t)
	api := ordersfn.NewAPI(s.Core)
	d := &desk{InMemory: s, Approvals: approvals.New(api.Support), t: t, refunds: api.Refunds, order: s.Confirmed("toss", method)}
	if method == fakepg.VirtualAccount {
		_, err := s.Simulated["toss"].Deposit(d.order.Attempts[0].PaymentKey)
		require.NoError(t, err)
		_, err = d.Support.Sync(t.Context(), actor.Shop, d.order.OrderNo)
		require.NoError(t, err)
	}
	d.hire(actor.Support)
	return d
}

func (d *desk) hire(role actor.Role) {
	m, err := d.Support.Staff.SetRole(d.t.Context(), actor.Shop, staff.Change{Email: junior, RefundLimit: new(money.Won(5000))}, role)
	require.NoError(d.t, err)
	d.junior = m.Actor()
}

func (d *desk) remove() {
	_, err := d.Support.Staff.Remove(d.t.Context(), actor.Shop, staff.Change{Email: junior})
	require.NoError(d.t, err)
}

func (d *desk) request(id string, amount money.Won) payment.RefundRequest {
	req := payment.RefundRequest{RefundID: id, Amount: amount, Reason: "파손"}
	if d.order.Attempts[0].Account != nil {
		req.Account = payment.NewBankAccount("우리은행", "1002-123-456789", "예금주")
	}
	return req
}

func (d *desk) refund(by actor.Actor, req payment.RefundRequest) error {
	_, err := d.refunds.Refund(d.t.Context(), by, d.order.OrderNo, req)
	return err
}

func (d *desk) ask(amount money.Won) (*approval.Request, error) {
	return d.AskRefund(d.t.Context(), d.junior, d.Reread(d.order), d.request("asked", amount), "")
}

func (d *desk) asked() *desk {
	_, err := d.ask(8000)
	require.NoError(d.t, err)
	return d
}

func (d *desk) approve(by actor.Actor) error { return d.Approve(d.t.Context(), by, d.order.OrderNo, 1) }

func (d *desk) stored() *approval.Request {
	r, err := d.Requests.Get(d.t.Context(), d.order.OrderNo)
	require.NoError(d.t, err)
	return r
}

// refunded returns what has left the gateway.
func (d *desk) refunded() int {
	p, _ := d.Simulated["toss"].Payment(d.order.Attempts[0].PaymentKey)
	return int(p.Amount - p.Balance)
}

// during runs a function once, just before the next gateway call of a kind.
func (d *desk) during(op fakepg.Op, do func()) {
	d.Before = func(call fakepg.Call) error {
		if call.Op == op {
			d.Before = nil
			do()
		}
		return nil
	}
	d.t.Cleanup(func() { require.Nil(d.t, d.Before, "the call was never made") })
}

func TestLimit_CountsAllOfAMembersRefundsOfOneOrder(t *testing.T) {
	t.Parallel()
	d := setUp(t, fakepg.Card)
	manual := func(id string, amount money.Won) payment.RefundRequest {
		req := d.request(id, amount)
		req.Manual = true
		return req
	}
	require.ErrorIs(t, d.refund(d.junior, d.request("1", 5001)), actor.ErrNeedsApproval)
	require.ErrorIs(t, d.refund(d.junior, manual("1", 5001)), actor.ErrNeedsApproval)
	require.NoError(t, d.refund(senior, d.request("1", 6000)), "a colleague's refund does not count")
	require.NoError(t, d.refund(d.junior, d.request("2", 3000)))
	require.NoError(t, d.refund(d.junior, manual("3", 2000)))
	require.NoError(t, d.refund(d.junior, d.request("2", 3000)), "a replay moves no money")
	require.ErrorIs(t, d.refund(d.junior, d.request("4", 1)), actor.ErrNeedsApproval)
	require.Equal(t, 9000, d.refunded())

	asJunior := d.request("4", 1000)
	asJunior.Operator = junior
	require.NoError(t, d.refund(actor.Shop, asJunior), "the API key has no limit")
}

func TestApprove_RefundsOnceAndLogsBothNames(t *testing.T) {
	t.Parallel()
	d := setUp(t, fakepg.VirtualAccount).asked()
	require.Equal(t, "1002123456789", d.stored().Account.Number)
	require.ErrorIs(t, d.approve(d.junior), approvals.ErrOwnRequest)
	for by, want := range map[actor.Actor]apperr.Code{
		actor.Staff("a@shop.example", actor.Viewer): apperr.CodeForbidden, actor.Staff("a@shop.example", actor.Accountant): apperr.CodeForbidden, actor.Shop: apperr.CodeUnauthorized,
	} {
		require.Equal(t, want, apperr.CodeOf(d.approve(by)))
		require.Equal(t, want, apperr.CodeOf(d.Decline(t.Context(), by, d.order.OrderNo, 1, "")))
	}
	require.Zero(t, d.refunded())

	require.NoError(t, d.approve(senior.WithRefundLimit(new(money.Won))), "the approver's own limit does not matter")
	require.ErrorIs(t, d.approve(senior), approvals.ErrNotWaiting)
	require.ErrorIs(t, d.approve(finance), approvals.ErrNotWaiting)
	require.ErrorIs(t, d.Decline(t.Context(), d.junior, d.order.OrderNo, 1, ""), approvals.ErrNotWaiting)
	require.Equal(t, 8000, d.refunded())
	require.Nil(t, d.stored().Account)
	require.EqualValues(t, "020:6789", d.Reread(d.order).Refunds[0].SentTo)
	require.ErrorIs(t, d.refund(d.junior, d.request("more", 1)), actor.ErrNeedsApproval, "the refund counts as the requester's")

	actions, err := d.Orders.Actions(t.Context(), d.order.OrderNo)
	require.NoError(t, err)
	require.Len(t, actions, 1)
	require.Equal(t, []string{"senior@shop.example", junior}, []string{actions[0].By, actions[0].RequestedBy})
}

func TestApprove_TwoApproversAtOnce(t *testing.T) {
	t.Parallel()
	for op, want := range map[fakepg.Op]apperr.Code{fakepg.OpLookUp: apperr.CodeInProgress, fakepg.OpCancel: apperr.CodeOf(approvals.ErrNotWaiting)} {
		d := setUp(t, fakepg.Card).asked()
		d.during(op, func() { require.Equal(t, want, apperr.CodeOf(d.approve(finance))) })
		require.NoError(t, d.approve(senior))
		require.Equal(t, 8000, d.refunded())
		require.Equal(t, "senior@shop.example", d.stored().DecidedBy)
	}
}

func TestApprove_LosesToADecisionDuringItsLookUp(t *testing.T) {
	t.Parallel()
	for name, askAgain := range map[string]bool{"withdrawn": false, "withdrawn and asked again": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := setUp(t, fakepg.Card).asked()
			d.during(fakepg.OpLookUp, func() {
				require.NoError(t, d.Decline(t.Context(), d.junior, d.order.OrderNo, 1, ""))
				if askAgain {
					d.asked()
				}
			})
			require.ErrorIs(t, d.approve(senior), approvals.ErrNotWaiting)
			require.Zero(t, d.refunded())
			require.Empty(t, d.Reread(d.order).Refunds)
		})
	}
}

// interfering runs a function just before the first transaction that writes both an order and its request.
type interfering struct {
	engine.Store
	before func()
}

func (s *interfering) Commit(ctx context.Context, tx engine.Transaction) error {
	if do := s.before; do != nil && tx.Items[0].Key.Kind == "ORDER" && tx.Items[len(tx.Items)-1].Key.Kind == approval.Kind.Name {
		s.before = nil
		do()
	}
	return s.Store.Commit(ctx, tx)
}

func TestApprove_LosesToARejectionJustBeforeItsWrite(t *testing.T) {
	t.Parallel()
	d := setUp(t, fakepg.Card).asked()
	d.DB.Store = &interfering{d.DB.Store, func() { require.NoError(t, d.Decline(t.Context(), finance, d.order.OrderNo, 1, "중복")) }}
	require.ErrorIs(t, d.approve(senior), approvals.ErrNotWaiting)
	require.Equal(t, approval.Rejected, d.stored().Status)
	require.Zero(t, d.refunded())
}

func TestApprove_AStaleRequestLapses(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		happen   func(d *desk)
		want     approval.Obstacle
		refunded int
	}{
		"a colleague's refund": {func(d *desk) { require.NoError(d.t, d.refund(senior, d.request("other", 1000))) }, approval.OrderChanged, 1000},
		"the very same refund": {func(d *desk) { require.NoError(d.t, d.refund(senior, d.request("asked", 8000))) }, approval.OrderChanged, 8000},
		"a refund in the gateway's console": {
			func(d *desk) {
				_, err := d.Simulated["toss"].ConsoleRefund(d.order.Attempts[0].PaymentKey, 1000)
				require.NoError(d.t, err)
			}, approval.OrderChanged, 1000,
		},
		"time":                        {func(d *desk) { d.Clock.Advance(approval.Life) }, approval.Expired, 0},
		"a removed requester":         {(*desk).remove, approval.RequesterGone, 0},
		"a demoted requester":         {func(d *desk) { d.hire(actor.Accountant) }, approval.RequesterGone, 0},
		"a new holder of the address": {func(d *desk) { d.remove(); d.Clock.Advance(time.Minute); d.hire(actor.Support) }, approval.RequesterGone, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := setUp(t, fakepg.VirtualAccount).asked()
			tt.happen(d)
			require.ErrorIs(t, d.approve(finance), approvals.ErrNotWaiting)
			require.Equal(t, tt.refunded, d.refunded())
			r := d.stored()
			require.Equal(t, []any{approval.Lapsed, tt.want, true}, []any{r.Status, r.Obstacle, r.Account == nil})
		})
	}
}

func TestApprove_StaysPendingIfNothingWasSent(t *testing.T) {
	t.Parallel()
	d := setUp(t, fakepg.Card).asked()
	d.Lose(fakepg.OpLookUp)
	require.Equal(t, apperr.CodeUnavailable, apperr.CodeOf(d.approve(senior)))
	require.True(t, d.stored().Waiting())

	d.Lose(fakepg.OpCancel)
	require.NoError(t, d.approve(senior), "the refund's outcome is unknown, and the approval is used up")
	require.NotNil(t, d.Reread(d.order).UnsettledRefund())
	require.ErrorIs(t, d.approve(senior), approvals.ErrNotWaiting)
}

func TestAsk_OneRequestWaitsAtATime(t *testing.T) {
	t.Parallel()
	d := setUp(t, fakepg.VirtualAccount).asked().asked()
	require.EqualValues(t, 1, d.stored().Version, "a double click stores nothing")
	_, err := d.ask(9000)
	require.ErrorIs(t, err, approvals.ErrOtherWaiting)
	_, err = d.ask(testkit.Amount + 1)
	require.Equal(t, apperr.CodeRefundExceedsBalance, apperr.CodeOf(err))

	require.NoError(t, d.Decline(t.Context(), senior, d.order.OrderNo, 1, "중복"))
	require.Nil(t, d.stored().Account)
	second, err := d.ask(9000)
	require.NoError(t, err)
	require.Equal(t, []any{2, ""}, []any{second.Number, second.Note})
	require.ErrorIs(t, d.approve(senior), approvals.ErrNotWaiting, "the page of the first request must not approve the second")
	require.Zero(t, d.refunded())
}

func TestAccount_IsOnlyForApproversAndIsErasedWhenTheRequestExpires(t *testing.T) {
	t.Parallel()
	d := setUp(t, fakepg.VirtualAccount).asked()
	for role, shown := range map[actor.Role]bool{actor.Viewer: false, actor.Accountant: false, actor.Support: true} {
		r, err := d.Latest(t.Context(), actor.Staff("a@shop.example", role), d.Reread(d.order))
		require.NoError(t, err)
		require.Equal(t, shown, r.Account != nil, role)
	}
	listed, _, err := d.ListPending(t.Context(), senior, engine.Span{Limit: 5})
	require.NoError(t, err)
	require.Nil(t, listed[0].Account)

	d.Clock.Advance(approval.Life - time.Minute)
	require.NoError(t, approval.CloseExpired(t.Context(), d.DB))
	require.NotNil(t, d.stored().Account)
	d.Clock.Advance(2 * time.Minute)
	require.NoError(t, approval.CloseExpired(t.Context(), d.DB))
	require.Nil(t, d.stored().Account)
	require.Equal(t, approval.Lapsed, d.stored().Status)
}
