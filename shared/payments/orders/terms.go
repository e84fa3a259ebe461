package orders

import (
	"strings"
	"time"
	"unicode"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Field is a property that orders can be searched by. Its value is the name that the API uses.
type Field string

// The fields. An order number or a payment key is read directly by key. The others are in the search
// index.
const (
	FieldOrderNo    Field = "orderNo"
	FieldPaymentKey Field = "paymentKey"
	FieldReference  Field = "reference"
	FieldCustomer   Field = "customerId"
	FieldApproval   Field = "approvalNumber"
	FieldAmount     Field = "amount"
	FieldAccount    Field = "accountNumber"
	FieldBuyerName  Field = "buyerName"
	FieldBuyerPhone Field = "buyerPhone"
	FieldBuyerEmail Field = "buyerEmail"
)

// IdentifiesOrder reports whether a value of the field identifies an order. A customer id, an approval number or
// an amount does not, because unrelated orders can share it.
func (f Field) IdentifiesOrder() bool {
	return f == FieldOrderNo || f == FieldReference || f == FieldPaymentKey
}

// IsBuyers reports whether the field is a part of a buyer.
func (f Field) IsBuyers() bool {
	return f == FieldBuyerName || f == FieldBuyerPhone || f == FieldBuyerEmail
}

// Term is a key of the search index: a field and a normalised value. Values that differ only in how they were
// typed, such as in letter case, have the same Term.
type Term struct {
	Field  Field
	Folded string
}

// partition returns the term's partition of the search index. Amounts are sharded, because every order of a
// big sale can have the same price.
func (t Term) partition() engine.Partition {
	partition := engine.SearchPartition(string(t.Field), t.Folded)
	partition.Sharded = t.Field == FieldAmount
	return partition
}

// TermOf returns the term for a field's value.
func TermOf(field Field, value string) Term {
	folded := typed.Fold(value)
	if field == FieldAccount {
		// A gateway's test accounts start with a letter, which people leave out.
		folded = strings.TrimFunc(folded, unicode.IsLetter)
	}
	if field == FieldApproval || field == FieldAccount {
		// A spreadsheet drops leading zeros, and a receipt may group the digits.
		folded = strings.TrimLeft(strings.ReplaceAll(folded, "-", ""), "0")
	}
	return Term{field, folded}
}

// AmountTerm returns the term for an order's amount.
func AmountTerm(amount money.Won) Term { return Term{FieldAmount, amount.Digits()} }

// approvalTerm returns the term for the card approval number of a charge, if the charge has such a number.
// charge is the number of its ledger entry.
func approvalTerm(order *payment.Order, charge int) (_ Term, ok bool) {
	a := order.Attempt(order.Entries[charge-1].PGOrderID)
	if a == nil || a.Details == nil || a.Details.ApprovalNumber == "" {
		return Term{}, false
	}
	return TermOf(FieldApproval, a.Details.ApprovalNumber), true
}

// LateChargeAfter separates ordinary charges from late ones. Nearly every order is charged within this time of
// its creation. Such a charge gets no index entry of its own under the amount. Instead, a search by amount
// starts this much earlier, and finds the entry that the order got when it was created.
const LateChargeAfter = time.Hour

// ChargedLate reports whether a charge came so long after the order's creation that it needs its own index
// entry under the amount. A deposit into a virtual account often does.
func ChargedLate(order *payment.Order, charge int) bool {
	return order.Entries[charge-1].At.Sub(order.CreatedAt) > LateChargeAfter
}
