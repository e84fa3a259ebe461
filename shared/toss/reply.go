package toss

import (
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"hanbeon/shared/gatewayhttp"
	"hanbeon/shared/payment"
)

// paymentObject is the part of Toss's Payment that we use.
type paymentObject struct {
	PaymentKey string       `json:"paymentKey"`
	OrderID    string       `json:"orderId"`
	Status     string       `json:"status"`
	Currency   string       `json:"currency"`
	Total      payment.Won  `json:"totalAmount"`
	Balance    *payment.Won `json:"balanceAmount"`
	TaxFree    *payment.Won `json:"taxFreeAmount"`
	Method     string       `json:"method"`
	ApprovedAt string       `json:"approvedAt"`
	Secret     string       `json:"secret"`
	Receipt    struct {
		URL string `json:"url"`
	} `json:"receipt"`
	Account *struct {
		Number   string `json:"accountNumber"`
		BankCode string `json:"bankCode"`
		DueDate  string `json:"dueDate"`
		Payout   string `json:"refundStatus"`
	} `json:"virtualAccount"`
	Cancels []struct {
		Key        string      `json:"transactionKey"`
		Amount     payment.Won `json:"cancelAmount"`
		TaxFree    payment.Won `json:"taxFreeAmount"`
		Reason     string      `json:"cancelReason"`
		CanceledAt string      `json:"canceledAt"`
		Status     string      `json:"cancelStatus"`
	} `json:"cancels"`
	Failure errorObject `json:"failure"`
}

type errorObject struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// read turns a reply into an answer. Errors go by their code: Toss uses 400
// and 403 both for declines and for payments that may have gone through.
func read(classify func(code string) class, reply gatewayhttp.Reply) payment.Answer {
	if p := (paymentObject{}); reply.Status == http.StatusOK && reply.Decode(&p) && p.PaymentKey != "" && p.OrderID != "" {
		return payment.Answer{Verdict: payment.Found, Payment: p.snapshot()}
	}
	var failure errorObject
	if reply.Status < http.StatusBadRequest || reply.Status == http.StatusTooManyRequests || !reply.Decode(&failure) {
		return reply.Unreadable()
	}
	c := classify(failure.Code)
	return payment.Answer{Verdict: c.verdict, Trouble: c.trouble, Reason: payment.Reason(failure)}
}

func (p paymentObject) snapshot() payment.Snapshot {
	s := payment.Snapshot{
		PGOrderID: p.OrderID, PaymentKey: p.PaymentKey, Amount: p.Total, TaxFree: p.TaxFree,
		OtherCurrency: p.Currency != "" && p.Currency != "KRW", CancelsTagged: true,
		Method: p.Method, ApprovedAt: parseTime(p.ApprovedAt), ReceiptURL: p.Receipt.URL, Failure: payment.Reason(p.Failure),
	}
	s.State, s.Balance = p.state()
	if a := p.Account; a != nil {
		s.Account = &payment.Account{
			BankCode: a.BankCode, BankName: bankName(a.BankCode), Number: a.Number,
			DueAt: parseTime(a.DueDate), SecretHash: payment.HashSecret(p.Secret),
		}
		switch a.Payout {
		case "PENDING":
			s.Payout = payment.PayoutPending
		case "FAILED", "PARTIAL_FAILED":
			s.Payout = payment.PayoutFailed
		}
	}
	for _, c := range p.Cancels {
		// Foreign wallets cancel later, and can fail to.
		if (c.Status == "" || c.Status == "DONE") && c.Key != "" && c.Amount > 0 {
			reason, ref := untagged(c.Reason)
			s.Cancels = append(s.Cancels, payment.Cancel{
				ID: c.Key, Ref: ref, Amount: c.Amount, TaxFree: c.TaxFree, Reason: reason, At: parseTime(c.CanceledAt),
			})
		}
	}
	return s
}

// state also returns the balance, since unpaid payments show a full one and
// PARTIAL_CANCELED stays at zero.
func (p paymentObject) state() (payment.State, payment.Won) {
	switch p.Status {
	case "READY", "IN_PROGRESS":
		return payment.StatePending, 0
	case "ABORTED", "EXPIRED":
		return payment.StateFailed, 0
	case "WAITING_FOR_DEPOSIT":
		if p.Account != nil {
			return payment.StateWaiting, 0
		}
	case "DONE":
		if p.Balance == nil || *p.Balance == p.Total {
			return payment.StateCharged, p.Total
		}
		if *p.Balance > 0 && len(p.Cancels) > 0 {
			return payment.StateCharged, *p.Balance
		}
	case "PARTIAL_CANCELED":
		if p.Balance != nil && *p.Balance >= 0 {
			return payment.StateCharged, *p.Balance
		}
	case "CANCELED":
		// Old API versions show an undone deposit as CANCELED with no cancels.
		if p.Account != nil && (p.ApprovedAt == "" || len(p.Cancels) == 0) {
			return payment.StateVoid, 0
		}
		return payment.StateCharged, 0
	}
	return payment.StateUnknown, 0
}

// parseTime returns zero for anything else. A time with no offset is KST.
func parseTime(s string) time.Time {
	t, err := time.Parse(time.RFC3339, s)
	if err != nil {
		t, _ = time.ParseInLocation(localTime, s, payment.KST)
	}
	return t.UTC()
}

const localTime = "2006-01-02T15:04:05"

// Toss echoes cancelReason, so a tag at its end marks a cancel as ours.
const (
	tagStart  = " [hanbeon:"
	tagEnd    = "]"
	maxReason = 200
)

func tagged(reason, ref string) string {
	tag := tagStart + ref + tagEnd
	return payment.Truncate(reason, maxReason-utf8.RuneCountInString(tag)) + tag
}

func untagged(text string) (reason, ref string) {
	start := strings.LastIndex(text, tagStart)
	if start < 0 || !strings.HasSuffix(text, tagEnd) {
		return text, ""
	}
	return text[:start], strings.TrimSuffix(text[start+len(tagStart):], tagEnd)
}

// bankName names the banks that issue Toss's virtual accounts. Toss sends only
// the code, which means nothing to a buyer.
func bankName(code string) string {
	return map[string]string{
		"03": "IBK기업은행", "04": "KB국민은행", "06": "KB국민은행", "07": "Sh수협은행", "11": "NH농협은행", "20": "우리은행", "23": "SC제일은행",
		"31": "iM뱅크", "32": "부산은행", "34": "광주은행", "37": "전북은행", "39": "경남은행", "45": "새마을금고",
		"71": "우체국", "81": "하나은행", "88": "신한은행", "89": "케이뱅크", "90": "카카오뱅크", "92": "토스뱅크",
	}[code]
}
