package simulator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// These tests show that the checks of G11, of escrow and of a statement's remake can fail.

// cashScene is a transfer of 10,000 won with one receipt of hanbeon's, and a record that is right about it.
type cashScene struct {
	*scene
	asked *receiptRequest
	slip  fakepg.Receipt
}

func newCashScene(t *testing.T) *cashScene {
	t.Helper()
	s := &cashScene{scene: newScene(t, "toss", fakepg.Transfer)}
	s.addCash()
	s.g.SetQuirks()
	s.asked = s.cash.newReceiptRequest(&sale{OrderNo: sceneOrder})
	s.asked.accepted, s.slip = true, s.issue("_c1", price)
	s.r.CashReceipt = receiptJSON{Status: "ISSUED", IssuedBy: "hanbeon", Amount: price, IssueNumber: s.slip.IssueNumber()}
	return s
}

func (s *cashScene) issue(suffix string, amount int64) fakepg.Receipt {
	receipt, err := s.g.IssueReceipt(fakepg.ReceiptRequest{OrderID: sceneAttempt + suffix, Number: s.asked.digits, Amount: amount})
	require.NoError(s.t, err)
	return receipt
}

func (s *cashScene) cancel(amount int64) {
	_, err := s.g.ConsoleCancelReceipt(s.slip.Key, amount)
	require.NoError(s.t, err)
	s.r.CashReceipt.Amount -= amount
}

func (s *cashScene) reject() {
	require.NoError(s.t, s.g.RejectReceipt(fakepg.Rejection{Key: s.slip.Key}))
	s.wait(fakepg.TaxOfficeDelay)
}

// cancelAfterLaterRequest leaves the payment with no receipt, after the shop has made a second request and tried to cancel it.
func (s *cashScene) cancelAfterLaterRequest(taken bool) {
	s.cancel(price)
	s.r.CashReceipt = receiptJSON{}
	s.cash.newReceiptRequest(&sale{OrderNo: sceneOrder}).cancelTaken = taken
}

// payAgain replaces the scene's payment with one that the buyer has made with those choices.
func (s *cashScene) payAgain(choices fakepg.Purchase) {
	s.cancel(price)
	s.asked.cancelTaken, s.r.CashReceipt = true, receiptJSON{}
	choices.OrderID, choices.Amount = sceneOrder+"_2", price
	s.key = s.g.Authenticate(choices).Key
	s.must(s.g.Approve(s.key, "", price))
	s.r.Attempts[0].PGOrderID, s.r.Attempts[0].PaymentKey = choices.OrderID, s.key
}

func (s *cashScene) payIntoEscrow() {
	s.payAgain(fakepg.Purchase{Method: fakepg.Transfer, Escrow: true})
	s.must(s.g.ConsoleDelivery(s.key))
	s.r.Escrow.Status = "IN_PROGRESS"
}

func (s *cashScene) sends(call fakepg.Call) { (&process{world: s.world}).checkCashCall(s.g, call) }

func TestCashOracle(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		plant func(*cashScene)
		// want is a part of the violation, or empty if there must be none.
		want string
	}{
		"nothing wrong":                 {func(*cashScene) {}, ""},
		"a second receipt":              {func(s *cashScene) { s.issue("_c2", price) }, "two receipts"},
		"a refund not followed":         {func(s *cashScene) { s.consoleRefund(3000) }, "the shop holds 7000"},
		"a refund followed":             {func(s *cashScene) { s.consoleRefund(3000); s.cancel(3000) }, ""},
		"a transfer not followed":       {func(s *cashScene) { s.transfer(transfer{orderNo: sceneOrder, refundID: sceneRefund, amount: 3000}) }, "the shop holds 7000"},
		"too much cancelled":            {func(s *cashScene) { s.cancel(3000) }, "stands for 7000"},
		"a cancel not carried out":      {func(s *cashScene) { s.asked.canceled = true }, "answered as cancelled"},
		"a wrong amount shown":          {func(s *cashScene) { s.r.CashReceipt.Amount = 7000 }, "the order shows"},
		"left pending":                  {func(s *cashScene) { s.r.CashReceipt.Status = "PENDING" }, "the order shows"},
		"a rejection in silence":        {func(s *cashScene) { s.reject(); s.r.CashReceipt.Status = "FAILED" }, "nobody was told"},
		"a rejection with a case":       {func(s *cashScene) { s.reject(); s.r.CashReceipt.Status = "FAILED"; s.openCase("receipt_failed") }, ""},
		"a rejection not shown":         {func(s *cashScene) { s.reject(); s.openCase("receipt_failed") }, "no receipt stands"},
		"a later request was cancelled": {func(s *cashScene) { s.cancelAfterLaterRequest(true) }, ""},
		"that cancel was refused":       {func(s *cashScene) { s.cancelAfterLaterRequest(false) }, "nobody was told"},
		"a receipt beside the gateway's": {func(s *cashScene) {
			s.payAgain(fakepg.Purchase{Method: fakepg.Transfer, CashReceipt: true})
			_, err := s.g.IssueReceipt(fakepg.ReceiptRequest{OrderID: sceneOrder + "_2_c1", Amount: price})
			require.NoError(s.t, err)
		}, "two receipts"},
		"a wrong tax-free part": {func(s *cashScene) {
			s.cancel(price)
			_, err := s.g.IssueReceipt(fakepg.ReceiptRequest{OrderID: sceneAttempt + "_c2", Amount: price, TaxFree: 3000})
			require.NoError(s.t, err)
		}, "3000 tax-free"},

		"a needless unknown":       {func(s *cashScene) { s.openCase("receipt_unknown") }, "no cause"},
		"a needless failure":       {func(s *cashScene) { s.openCase("receipt_failed") }, "no cause"},
		"a needless too small":     {func(s *cashScene) { s.openCase("receipt_too_small") }, "no cause"},
		"a case for a mere refund": {func(s *cashScene) { s.consoleRefund(3000); s.openCase("receipt_too_large") }, "no cause"},
		"a case after a refused cancel": {func(s *cashScene) {
			s.consoleRefund(3000)
			s.call(fakepg.OpReceiptCancel, refusal)
			s.openCase("receipt_too_large")
		}, ""},

		"an issue with no intent": {func(s *cashScene) { s.sends(fakepg.Call{Op: fakepg.OpReceiptIssue, OrderID: sceneAttempt + "_c2"}) }, "no stored intent"},
		"an issue for a card": {func(s *cashScene) {
			s.payAgain(fakepg.Purchase{Method: fakepg.Card})
			s.sends(fakepg.Call{Op: fakepg.OpReceiptIssue, OrderID: sceneOrder + "_2_c1"})
		}, "not paid in cash"},
		"a number in the log":   {func(s *cashScene) { s.log.Debug("issuing", "number", s.asked.digits) }, "a buyer's number"},
		"a typed number logged": {func(s *cashScene) { s.log.With("number", hyphenated(s.asked.digits)) }, "a buyer's number"},

		"an escrow that is right": {(*cashScene).payIntoEscrow, ""},
		"a confirmation missed":   {func(s *cashScene) { s.payIntoEscrow(); s.must(s.g.ConfirmEscrow(s.key)) }, `the gateway's is "CONFIRMED"`},
		"a request to cancel untold": {func(s *cashScene) {
			s.payIntoEscrow()
			s.must(s.g.RequestEscrowCancel(s.key))
			s.r.Escrow.Status = "CANCEL_REQUESTED"
		}, "nobody was told"},
		"a second delivery": {func(s *cashScene) {
			s.payIntoEscrow()
			s.g.SetQuirks(fakepg.AcceptsSecondDelivery)
			p, _ := s.g.Payment(s.key)
			s.must(s.g.RegisterDelivery(p.Held.Products[0], fakepg.Parcel{}, "again"))
		}, "2 deliveries"},
		"a partial refund in escrow": {func(s *cashScene) {
			s.payIntoEscrow()
			s.cash.checkEscrowRefund(s.g, fakepg.Call{PaymentKey: s.key}, &payment.Refund{Amount: 3000})
		}, "only the whole"},

		"a line that its remake lacks": {func(s *cashScene) {
			s.compareRemake(madeStatement{entries: []map[string]string{{"fee": "330"}}}, madeStatement{entries: []map[string]string{{"fee": "1980"}}})
		}, "its remake has"},
		"a remake that is final": {func(s *cashScene) {
			var remade madeStatement
			remade.report.Final = true
			s.compareRemake(madeStatement{}, remade)
		}, "its remake is"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newCashScene(t)
			s.wait(time.Minute)
			c.plant(s)
			s.cash.judgeCash([]orderJSON{s.r}, false)
			s.judgeAlarms(s.r)
			requireViolation(t, s.world, c.want)
		})
	}
}
