package faketoss

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

type paymentObject struct {
	MID         string         `json:"mId"`
	PaymentKey  string         `json:"paymentKey"`
	OrderID     string         `json:"orderId"`
	Status      string         `json:"status"`
	Currency    string         `json:"currency"`
	Method      string         `json:"method"`
	Total       int64          `json:"totalAmount"`
	Balance     int64          `json:"balanceAmount"`
	TaxFree     int64          `json:"taxFreeAmount"`
	RequestedAt *string        `json:"requestedAt"`
	ApprovedAt  *string        `json:"approvedAt"`
	Secret      *string        `json:"secret"`
	Receipt     *receiptObject `json:"receipt"`
	Account     *accountObject `json:"virtualAccount"`
	Cancels     []cancelObject `json:"cancels"`
	Failure     *failureObject `json:"failure"`
}

type receiptObject struct {
	URL string `json:"url"`
}

type accountObject struct {
	Number   string  `json:"accountNumber"`
	BankCode string  `json:"bankCode"`
	DueDate  *string `json:"dueDate"`
	Payout   string  `json:"refundStatus"`
}

type cancelObject struct {
	Key        string  `json:"transactionKey"`
	Amount     int64   `json:"cancelAmount"`
	TaxFree    int64   `json:"taxFreeAmount"`
	Reason     string  `json:"cancelReason"`
	CanceledAt *string `json:"canceledAt"`
	Status     string  `json:"cancelStatus"`
}

type failureObject struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func failureOf(code string) *failureObject {
	if code == "REJECT_CARD_PAYMENT" {
		return &failureObject{code, "카드 한도나 잔액이 부족합니다."}
	}
	return &failureObject{code, "모의 결제사가 요청을 처리하지 못했습니다."}
}

func stamp(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.In(fakepg.KST).Format(time.RFC3339))
}

func secretOf(p fakepg.Payment) string { return "ps_" + p.Key[len(p.Key)-12:] }

// size is an entry's amount as Toss shows it: closing an account cancels its total.
func size(p fakepg.Payment, e fakepg.Entry) int64 { return cmp.Or(max(e.Amount, -e.Amount), p.Amount) }

// payout takes half an hour here, not two business days.
func payout(p fakepg.Payment, now time.Time) string {
	if p.Status != fakepg.Paid || len(p.Cancels) == 0 {
		return "NONE"
	}
	switch last := p.Cancels[len(p.Cancels)-1]; {
	case now.Sub(last.At) < 30*time.Minute:
		return "PENDING"
	case strings.Contains(last.Reason, Bounces):
		return "FAILED"
	default:
		return "COMPLETED"
	}
}

// Bounces makes a deposit's refund fail at the bank, if its reason holds it.
const Bounces = "[bounce]"

func show(p fakepg.Payment, now time.Time) paymentObject {
	// Unpaid payments show a full balance.
	o := paymentObject{
		MID: "sandbox", PaymentKey: p.Key, OrderID: p.OrderID, Currency: "KRW", Method: "카드",
		Total: p.Amount, Balance: p.Amount, TaxFree: p.TaxFree, RequestedAt: stamp(p.AuthenticatedAt), ApprovedAt: stamp(p.PaidAt),
	}
	switch {
	case p.Lapsed(now):
		o.Status, o.Failure = "EXPIRED", failureOf("EXPIRED_PAYMENT")
	case p.Status == fakepg.Authenticated:
		o.Status = "IN_PROGRESS"
	case p.Status == fakepg.Declined:
		o.Status, o.Failure = "ABORTED", failureOf(p.DeclineCode)
	case p.Status == fakepg.Waiting:
		o.Status = "WAITING_FOR_DEPOSIT"
	case len(p.Cancels) == 0:
		o.Status = "DONE"
	case len(p.Cancels) == 1 && p.Balance == 0:
		o.Status, o.Balance = "CANCELED", 0
	default:
		o.Status, o.Balance = "PARTIAL_CANCELED", p.Balance
	}
	if !p.ApprovedAt.IsZero() {
		o.Receipt = &receiptObject{"https://receipts.example/receipt/redirection?ref=PX&transactionId=" + p.Key}
		if p.Method == fakepg.VirtualAccount {
			o.Method, o.Account = "가상계좌", &accountObject{Number: "X" + p.Key[3:14], BankCode: "20", DueDate: stamp(p.DueAt), Payout: payout(p, now)}
		}
	}
	for _, c := range p.Cancels {
		o.Cancels = append(o.Cancels, cancelObject{Key: c.ID, Amount: size(p, c), TaxFree: -c.TaxFree, Reason: c.Reason, CanceledAt: stamp(c.At), Status: "DONE"})
	}
	return o
}

// Webhooks implements [fakepg.Face]. A deposit sends both kinds.
func (Face) Webhooks(g *fakepg.Gateway, p fakepg.Payment, e fakepg.Entry) []fakepg.Webhook {
	shown, at := show(p, g.Now()), e.At.In(fakepg.KST)
	createdAt := at.Format("2006-01-02T15:04:05.000000")
	var hooks []fakepg.Webhook
	if p.Status != fakepg.Waiting {
		hooks = append(hooks, Sign(at, struct {
			Type      string        `json:"eventType"`
			CreatedAt string        `json:"createdAt"`
			Data      paymentObject `json:"data"`
		}{"PAYMENT_STATUS_CHANGED", createdAt, shown}))
	}
	if e.Kind == fakepg.Deposit || e.Kind == fakepg.DepositReversal {
		hooks = append(hooks, Sign(at, map[string]string{
			"createdAt": createdAt, "orderId": p.OrderID, "secret": secretOf(p), "status": shown.Status, "transactionKey": e.ID,
		}))
	}
	return hooks
}

// Sign makes a webhook of any body.
func Sign(at time.Time, body any) fakepg.Webhook {
	hook := fakepg.Webhook{Header: http.Header{}, Body: fakepg.JSON(0, body).Body}
	mac := hmac.New(sha256.New, []byte(WebhookKey))
	mac.Write(hook.Body)
	mac.Write([]byte(":" + *stamp(at)))
	hook.Header.Set("Tosspayments-Webhook-Transmission-Time", *stamp(at))
	hook.Header.Set("Tosspayments-Webhook-Signature", "v1:b2xkIGtleQ==,v1:"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return hook
}

type transactionObject struct {
	Key        string  `json:"transactionKey"`
	PaymentKey string  `json:"paymentKey"`
	OrderID    string  `json:"orderId"`
	Status     string  `json:"status"`
	Amount     int64   `json:"amount"`
	At         *string `json:"transactionAt"`
}

func list(g *fakepg.Gateway, query url.Values) fakepg.Reply {
	const layout, maxLimit = "2006-01-02T15:04:05", 5000
	start, startErr := time.ParseInLocation(layout, query.Get("startDate"), fakepg.KST)
	end, endErr := time.ParseInLocation(layout, query.Get("endDate"), fakepg.KST)
	limit, limitErr := strconv.Atoi(cmp.Or(query.Get("limit"), "100"))
	if startErr != nil || endErr != nil || limitErr != nil || limit < 1 || limit > maxLimit {
		return fail("INVALID_REQUEST")
	}
	entries := slices.DeleteFunc(g.Entries(""), func(e fakepg.Entry) bool { return e.At.Before(start) || e.At.Truncate(time.Second).After(end) })
	if after := query.Get("startingAfter"); after != "" {
		i := slices.IndexFunc(entries, func(e fakepg.Entry) bool { return e.ID == after })
		if i < 0 {
			return fail("INVALID_TRANSACTION_KEY")
		}
		entries = entries[i+1:]
	}
	rows := []transactionObject{}
	for _, e := range entries[:min(limit, len(entries))] {
		p, _ := g.Payment(e.Key)
		row := transactionObject{Key: e.ID, PaymentKey: e.Key, OrderID: e.OrderID, Status: "WAITING_FOR_DEPOSIT", Amount: size(p, e), At: stamp(e.At)}
		switch e.Kind {
		case fakepg.Charge, fakepg.Deposit:
			row.Status = "DONE"
		case fakepg.Cancel, fakepg.Close:
			if row.Status = "PARTIAL_CANCELED"; row.Amount == p.Amount {
				row.Status = "CANCELED"
			}
			if g.Has(NegatesCancels) {
				row.Amount = -row.Amount
			}
		default:
		}
		rows = append(rows, row)
	}
	return fakepg.JSON(http.StatusOK, rows)
}
