package fakepg

import (
	"fmt"
	"hash/crc32"
	"slices"
	"time"
)

// ReceiptType says who gets the tax benefit of a cash receipt.
type ReceiptType string

// The types: 소득공제 and 지출증빙.
const (
	PersonalReceipt ReceiptType = "personal"
	BusinessReceipt ReceiptType = "business"
)

// TaxAnswer is what the tax office has said about an issue or a cancel.
type TaxAnswer string

// The answers.
const (
	TaxPending  TaxAnswer = "pending"
	TaxAccepted TaxAnswer = "accepted"
	TaxRejected TaxAnswer = "rejected"
)

// TaxOfficeDelay is how long the tax office takes to answer.
const TaxOfficeDelay = 24 * time.Hour

// Receipt is a cash receipt in the gateway's ledger of receipts.
type Receipt struct {
	Key string `json:"receiptKey"`
	// OrderID is the id that the merchant gave in its call, or else that of the payment.
	OrderID string `json:"orderId"`
	// PaymentKey is set only if the gateway issued the receipt itself, for that payment.
	PaymentKey string      `json:"paymentKey,omitempty"`
	Type       ReceiptType `json:"type"`
	// Number identifies the buyer. It is empty on the gateway's own receipt.
	Number    string `json:"number,omitempty"`
	OrderName string `json:"orderName,omitempty"`
	Merchant  string `json:"merchant,omitempty"`
	// ShownAt is when the gateway's replies begin to show its own receipt.
	ShownAt time.Time `json:"shownAt"`
	// Rows holds the issue, and then each cancel.
	Rows []ReceiptRow `json:"rows"`
}

// ReceiptRow is the issue or one cancel of a receipt. Its amounts are never negative.
type ReceiptRow struct {
	// Serial orders the rows of all receipts.
	Serial  int   `json:"serial"`
	Cancel  bool  `json:"cancel"`
	Amount  int64 `json:"amount"`
	TaxFree int64 `json:"taxFreeAmount"`
	// Ref is the id that an API call was sent under, or [ConsoleRef]. On the gateway's own receipt, it is the id of the
	// ledger's entry that caused the row.
	Ref    string    `json:"ref,omitempty"`
	At     time.Time `json:"at"`
	Answer TaxAnswer `json:"answer"`

	answerAt time.Time
	rejected bool
}

// ConsoleRef is the Ref of what a person did in the gateway's console.
const ConsoleRef = "console"

// ByGateway reports whether the gateway issued the receipt for a payment, with no call to its receipt API.
func (r Receipt) ByGateway() bool { return r.PaymentKey != "" }

// Issue returns the row of the issue.
func (r Receipt) Issue() ReceiptRow { return r.Rows[0] }

// Standing returns what the receipt stands for now, and the tax-free part of that. A pending row counts, and a rejected row does not.
func (r Receipt) Standing() (amount, taxFree int64) {
	if r.Issue().Answer == TaxRejected {
		return 0, 0
	}
	amount, taxFree = r.Issue().Amount, r.Issue().TaxFree
	for _, cancel := range r.Rows[1:] {
		if cancel.Answer != TaxRejected {
			amount, taxFree = amount-cancel.Amount, taxFree-cancel.TaxFree
		}
	}
	return amount, taxFree
}

// Pending reports whether the tax office has yet to answer any row.
func (r Receipt) Pending() bool {
	return slices.ContainsFunc(r.Rows, func(row ReceiptRow) bool { return row.Answer == TaxPending })
}

// IssueNumber is the tax office's number for the receipt, which has nine digits.
func (r Receipt) IssueNumber() string {
	return fmt.Sprintf("7%08d", crc32.ChecksumIEEE([]byte(r.Key))%100_000_000)
}

// URL is where the buyer can see the receipt.
func (r Receipt) URL() string { return "https://receipts.example/cash/" + r.Key }

// asOf returns a copy with the answers that the tax office has given by then. It rejects each cancel of a rejected issue.
func (r Receipt) asOf(now time.Time) Receipt {
	r.Rows = slices.Clone(r.Rows)
	for i, row := range r.Rows {
		switch {
		case now.Before(row.answerAt):
			r.Rows[i].Answer = TaxPending
		case row.rejected || r.Issue().rejected:
			r.Rows[i].Answer = TaxRejected
		default:
			r.Rows[i].Answer = TaxAccepted
		}
	}
	return r
}

// Receipts is a part of the ledger of receipts, oldest first.
type Receipts []Receipt

// Standing returns what all the receipts stand for now.
func (receipts Receipts) Standing() (total int64) {
	for _, r := range receipts {
		amount, _ := r.Standing()
		total += amount
	}
	return total
}

// Pending reports whether the tax office has yet to answer any row.
func (receipts Receipts) Pending() bool { return slices.ContainsFunc(receipts, Receipt.Pending) }
