package toss

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// paymentObject is the part of Toss's Payment that we use. It must work with every API version, because the
// shop sets the version for its key in Toss's console and a request cannot choose another.
type paymentObject struct {
	PaymentKey string               `json:"paymentKey"`
	OrderID    gatewayhttp.Text     `json:"orderId"`
	OrderName  gatewayhttp.Text     `json:"orderName"`
	Type       gatewayhttp.Text     `json:"type"`
	Status     string               `json:"status"`
	Currency   gatewayhttp.Currency `json:"currency"`
	Total      gatewayhttp.Number   `json:"totalAmount"`
	Balance    gatewayhttp.Number   `json:"balanceAmount"`
	TaxFree    gatewayhttp.Number   `json:"taxFreeAmount"`
	TaxExempt  gatewayhttp.Number   `json:"taxExemptionAmount"`
	Method     string               `json:"method"`
	ApprovedAt string               `json:"approvedAt"`
	Secret     string               `json:"secret"`
	Receipt    struct {
		URL string `json:"url"`
	} `json:"receipt"`
	methodObjects
	Account accountObject  `json:"virtualAccount"`
	Cancels []cancelObject `json:"cancels"`
	Failure errorObject    `json:"failure"`
	// CashReceipts is the history of the receipt that Toss has issued for the payment, in no order.
	CashReceipts []receiptObject  `json:"cashReceipts"`
	UseEscrow    gatewayhttp.Text `json:"useEscrow"`
	EscrowKey    gatewayhttp.Text `json:"escrowKey"`
}

type accountObject struct {
	Number   gatewayhttp.Text `json:"accountNumber"`
	BankCode gatewayhttp.Text `json:"bankCode"`
	// Bank is a short name such as 우리. API versions before 2022-11-16 send it instead of BankCode.
	Bank    string `json:"bank"`
	DueDate string `json:"dueDate"`
	Payout  string `json:"refundStatus"`
}

type cancelObject struct {
	Key        gatewayhttp.Text   `json:"transactionKey"`
	Amount     gatewayhttp.Number `json:"cancelAmount"`
	TaxFree    gatewayhttp.Number `json:"taxFreeAmount"`
	TaxExempt  gatewayhttp.Number `json:"taxExemptionAmount"`
	Points     gatewayhttp.Number `json:"easyPayDiscountAmount"`
	Reason     string             `json:"cancelReason"`
	CanceledAt string             `json:"canceledAt"`
	Status     string             `json:"cancelStatus"`
}

type errorObject struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// readAnswer converts the reply to a call about a payment.
func (g *Gateway) readAnswer(call column, reply gatewayhttp.Reply) payment.Answer {
	var p paymentObject
	if reply.Status != http.StatusOK || !reply.Decode(&p) || p.PaymentKey == "" || p.OrderID == "" {
		return readError(call, reply)
	}
	snapshot := p.snapshot()
	snapshot.Receipt, snapshot.Escrow = p.shownReceipt(), g.shownEscrow(p)
	return payment.Answer{Verdict: payment.Found, Payment: snapshot, Decline: rowOf(p.Failure.Code).charge.decline}
}

// readError converts a reply that shows no success, using the call's column of the [codes] table. An error is
// classified by its code and not by its HTTP status, because Toss uses 400 and 403 both for declines and for
// payments that may have gone through.
func readError(call column, reply gatewayhttp.Reply) payment.Answer {
	var body struct {
		errorObject
		// Nested is where the v2 API puts an error.
		Nested errorObject `json:"error"`
	}
	if reply.Status < http.StatusBadRequest || reply.Status == http.StatusTooManyRequests || !reply.Decode(&body) {
		return reply.Unreadable()
	}
	failure := cmp.Or(body.errorObject, body.Nested)
	m := call(rowOf(failure.Code))
	if m.verdict == payment.Unknown && reply.Status == http.StatusUnauthorized {
		m.decline = "" // whatever its code, HTTP 401 is about our keys and says nothing about the card
	}
	return payment.Answer{Verdict: m.verdict, Cause: m.cause, Decline: m.decline, Reason: apperr.Reason(failure)}
}

func (p paymentObject) snapshot() payment.Snapshot {
	s := payment.Snapshot{
		PGOrderID: string(p.OrderID), PaymentKey: p.PaymentKey, Amount: p.Total.Won(), CancelsTagged: true,
		NotWon: p.Currency.IsForeign || p.Total.Fraction || p.Balance.Fraction, Account: p.Account.account(p.Secret),
		Details: p.details(p.Method), TaxFree: p.TaxFree.WonOrNil(), OrderName: string(p.OrderName), FromSavedCard: p.Type == "BILLING",
		Method: p.Method, ApprovedAt: parseTime(p.ApprovedAt), ReceiptURL: cmp.Or(p.Receipt.URL, p.Card.ReceiptURL), Failure: apperr.Reason(p.Failure),
	}
	switch p.Account.Payout {
	case "PENDING":
		s.Payout = payment.PayoutPending
	case "FAILED", "PARTIAL_FAILED":
		s.Payout = payment.PayoutFailed
	}
	s.State, s.Balance = p.state()
	if s.State == payment.StateUnknown && p.Status == "DONE" && p.Balance.Known && s.Amount > 0 {
		s.Inconsistent, s.Balance = true, p.Balance.Won()
	}
	addCancels(&s, p.Cancels)
	// Toss lowers the payment's tax-exempt part with each cancel. Add the cancels back to get the original amount.
	s.TaxExempt = p.TaxExempt.Won()
	for _, c := range s.Cancels {
		s.TaxExempt += c.TaxExempt
	}
	return s
}

// hasRefundTransfer reports whether a refund to the buyer's bank has been started. That proves that the
// virtual account had a deposit.
func (a accountObject) hasRefundTransfer() bool { return a.Payout != "" && a.Payout != "NONE" }

func (a accountObject) account(secret string) *payment.Account {
	if a.Number == "" {
		return nil
	}
	bank, _ := payment.FindBank(cmp.Or(string(a.BankCode), a.Bank))
	return &payment.Account{
		BankCode: cmp.Or(string(a.BankCode), bank.ShortCode), BankName: cmp.Or(bank.Name, a.Bank), Number: string(a.Number),
		DueAt: parseTime(a.DueDate), SecretHash: payment.HashSecret(secret),
	}
}

// addCancels adds each cancel to the snapshot as completed, pending or aborted. Foreign wallets cancel
// asynchronously, so their cancels can be pending, and can fail later.
func addCancels(s *payment.Snapshot, cancels []cancelObject) {
	left, timesNamed := s.Amount, map[string]int{}
	for _, c := range cancels {
		reason, ref := payment.CutTag(c.Reason)
		switch {
		case c.Status == "ABORTED":
			s.AbortedRefs = append(s.AbortedRefs, ref)
		case c.Status != "" && c.Status != "DONE":
			s.PendingRefs = append(s.PendingRefs, ref)
		case c.Amount.Value > 0:
			at := parseTime(c.CanceledAt)
			// Old API versions give a cancel no transactionKey. Its id is then built from its tag, time and
			// amount, with a counter for identical cancels.
			name := fmt.Sprintf("%s-%d-%d", cmp.Or(text.Truncate(ref, 48), "console"), at.Unix(), c.Amount.Value)
			timesNamed[name]++
			s.Cancels = append(s.Cancels, payment.Cancel{
				ID: cmp.Or(string(c.Key), fmt.Sprintf("%s-%d", name, timesNamed[name])), Ref: ref,
				Amount: c.Amount.Won(), TaxFree: c.TaxFree.Won(), TaxExempt: c.TaxExempt.Won(), Points: c.Points.Won(), Reason: reason, At: at,
			})
			left -= c.Amount.Won()
		}
	}
	// Toss does not document whether balanceAmount already subtracts a pending or an aborted cancel. So the
	// balance is computed from the completed cancels.
	if s.State == payment.StateCharged && len(s.AbortedRefs)+len(s.PendingRefs) > 0 {
		s.Balance = max(left, 0)
	}
}

// state returns the payment's state and the money that Toss still holds. Neither field is enough alone: an
// unpaid payment shows a full balanceAmount, and the status stays PARTIAL_CANCELED after the balance has
// reached zero.
func (p paymentObject) state() (payment.State, money.Won) {
	total, balance := p.Total.Won(), p.Balance.Won()
	switch {
	case p.Status == "READY" || p.Status == "IN_PROGRESS":
		return payment.StatePending, 0
	case p.Status == "ABORTED" || p.Status == "EXPIRED":
		return payment.StateFailed, 0
	case total <= 0:
		// The state stays unknown. Without an amount, a payment that holds money would look fully refunded.
	case p.Status == "WAITING_FOR_DEPOSIT" && p.Account.Number != "":
		return payment.StateWaiting, 0
	case p.Status == "DONE" && (!p.Balance.Known || balance == total):
		return payment.StateCharged, total
	case p.Status == "DONE" && balance < total && len(p.Cancels) > 0, p.Status == "PARTIAL_CANCELED" && p.Balance.Known:
		if balance >= 0 {
			return payment.StateCharged, balance
		}
	case p.Status == "CANCELED" && p.isAccountWithoutDeposit():
		return payment.StateVoid, 0
	case p.Status == "CANCELED":
		return payment.StateCharged, 0
	}
	return payment.StateUnknown, 0
}

// isAccountWithoutDeposit reports whether a CANCELED payment is a virtual account that refunded nothing. Either the
// account never had a deposit, or the bank undid the deposit, which old API versions show with no cancels.
func (p paymentObject) isAccountWithoutDeposit() bool {
	neverFunded := p.ApprovedAt == "" && !p.Account.hasRefundTransfer()
	return p.Account.Number != "" && (neverFunded || len(p.Cancels) == 0)
}

// parseTime parses an RFC 3339 time, or a time without an offset as KST. It returns zero for any other text.
func parseTime(s string) time.Time {
	t, err := time.Parse(time.RFC3339, s)
	if err != nil {
		t, _ = time.ParseInLocation(localTime, s, clock.KST)
	}
	return t.UTC()
}

const localTime = "2006-01-02T15:04:05"
