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

// Payment is a purchase, and what has become of it at the gateway.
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
