package fakepg

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"time"
)

// Status is a payment's state, before a gateway puts its own word on it.
type Status string

// The states. A Paid payment stays so through its cancels.
const (
	Begun         Status = "begun"
	Authenticated Status = "authenticated"
	Declined      Status = "declined"
	Dropped       Status = "dropped"
	Waiting       Status = "waiting"
	Paid          Status = "paid"
	Closed        Status = "closed"
)

// Method is how the buyer pays.
type Method string

// The methods.
const (
	Card           Method = "card"
	VirtualAccount Method = "virtual_account"
	Phone          Method = "phone"
	EasyPay        Method = "easy_pay"
	Transfer       Method = "transfer"
)

// Methods lists the methods.
func Methods() []Method { return []Method{Card, EasyPay, Transfer, VirtualAccount, Phone} }

// approveWithin is how long an authentication can be approved.
const approveWithin = 10 * time.Minute

// Purchase is what a browser gives the payment window. Nothing checks it.
type Purchase struct {
	OrderID string `json:"orderId"`
	// Key is for a gateway at which payments begin with a call. It names the payment, if that is not the newest
	// under the order id.
	Key     string `json:"key"`
	Amount  int64  `json:"amount"`
	TaxFree int64  `json:"taxFreeAmount"`
	Method  Method `json:"method"`
	// Wallet and Funding are for [EasyPay]. The defaults are Kakao Pay and a card.
	Wallet  Wallet  `json:"wallet"`
	Funding Funding `json:"funding"`
	// Points is how much of [FundedMixed] the points pay. Zero means a fifth.
	Points int64 `json:"pointAmount"`
	// TaxExempt is the part that is outside VAT, such as a cup deposit. Only a gateway that knows of such a part shows it.
	TaxExempt int64 `json:"taxExemptionAmount"`
	// Installments counts the months that a card is paid in.
	Installments int `json:"installments"`
	// Discount is the part that the card's issuer pays. The shop gets the whole amount.
	Discount int64 `json:"discountAmount"`
	// CashReceipt asks the gateway for its own receipt. A transfer or a wallet's balance gets it at once, and an account
	// with its deposit. ReceiptType is personal if empty. The gateway's replies show the receipt ReceiptDelaySeconds late.
	CashReceipt         bool        `json:"cashReceipt"`
	ReceiptType         ReceiptType `json:"cashReceiptType"`
	ReceiptDelaySeconds int64       `json:"cashReceiptDelaySeconds"`
	// Escrow is for a card, a transfer or an account. EscrowProducts counts its products, and zero means one.
	Escrow         bool `json:"escrow"`
	EscrowProducts int  `json:"escrowProducts"`
	// ValidSeconds is a virtual account's life. Zero means seven days.
	ValidSeconds int64 `json:"validSeconds"`
	// NeverLapses keeps the authentication good for a sample that may be used hours later.
	NeverLapses bool `json:"-"`
	// Merchant is empty for the main account. The other two are set on the charge of a saved card.
	Merchant, CustomerKey, OrderName string `json:"-"`
}

// Payment is one purchase.
type Payment struct {
	Purchase
	Key         string
	Status      Status
	DeclineCode string
	Session     Session
	// ChargeID is the id of the charge's entry in the ledger.
	ChargeID        string
	AuthenticatedAt time.Time
	// ApprovedAt is when the account was issued, PaidAt when money last came in.
	ApprovedAt, PaidAt, DueAt time.Time
	Balance, TaxFreeBalance   int64
	Cancels                   []Entry
	// Aborted are cancels that were accepted and then failed. They moved no money.
	Aborted []Entry
	// Held is the payment's escrow.
	Held Escrow
}

// Billed reports whether the month of a phone payment has ended. From then on
// the carrier cannot take it off the bill, so it goes back only to a bank account.
func (p Payment) Billed(now time.Time) bool {
	const month = "2006-01"
	return p.Method == Phone && p.PaidAt.In(KST).Format(month) != now.In(KST).Format(month)
}

// getsReceipt reports whether the gateway issues its own cash receipt when the money comes in.
func (p Purchase) getsReceipt() bool { return p.CashReceipt && !p.ByCard() && p.Method != Phone }

// ApprovalNumber has eight digits, and may start with a zero.
func (p Payment) ApprovalNumber() string {
	return fmt.Sprintf("%08d", crc32.ChecksumIEEE([]byte(p.Key))%50_000_000)
}

// Lapsed reports whether it is too late to approve the payment.
func (p Payment) Lapsed(now time.Time) bool {
	if p.NeverLapses || p.Status != Begun && p.Status != Authenticated {
		return false
	}
	return now.After(cmp.Or(p.Session.ExpiresAt, p.AuthenticatedAt.Add(approveWithin)))
}
