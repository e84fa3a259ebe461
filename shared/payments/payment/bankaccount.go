package payment

import (
	"cmp"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
)

// BankAccount is the buyer's account, for a refund that cannot go back through the original payment method.
type BankAccount struct {
	// Bank is the name or code that the shop gave. Each adapter converts it to its gateway's own code.
	Bank   string `store:"bank"`
	Number string `store:"number"`
	Holder string `store:"holder"`
}

var withoutSeparators = strings.NewReplacer("-", "", " ", "")

// NewBankAccount normalises an account as people type it. It removes hyphens and spaces from the number, and
// cleans up the holder's name.
func NewBankAccount(bank, number, holder string) *BankAccount {
	return &BankAccount{Bank: bank, Number: withoutSeparators.Replace(text.OneLine(number)), Holder: text.OneLine(holder)}
}

// KnownBank returns the account's bank. A stored refund may name a bank that is not in the table. Its text is
// then used as the bank's code.
func (b *BankAccount) KnownBank() Bank {
	if bank, ok := FindBank(b.Bank); ok {
		return bank
	}
	return Bank{Code: b.Bank, ShortCode: b.Bank}
}

func (b *BankAccount) check() error {
	if b == nil {
		return nil
	}
	if strings.Trim(b.Number, "0123456789") != "" {
		return apperr.Invalidf("refundAccount.accountNumber must hold only digits, hyphens and spaces")
	}
	return cmp.Or(
		checkText("refundAccount.bank", b.Bank, 20),
		checkText("refundAccount.accountNumber", b.Number, 20),
		checkText("refundAccount.holderName", b.Holder, 60),
	)
}

// CheckBank returns an error if the bank is not in the table. Call it only for a new refund, because a
// repeated request must get its stored answer whatever bank it names.
func (b *BankAccount) CheckBank() error {
	if b == nil {
		return nil
	}
	if _, ok := FindBank(b.Bank); !ok {
		return apperr.Invalidf("refundAccount.bank %q is no bank that we know; give its Korean name, such as 우리은행, or its code, such as 020", b.Bank)
	}
	return nil
}

func (b *BankAccount) sameAs(other *BankAccount) bool {
	return b.KnownBank() == other.KnownBank() && b.Number == other.Number && text.OneLine(b.Holder) == text.OneLine(other.Holder)
}

// MaskedAccount is a bank's code and the last digits of an account number, such as "020:6789". That is enough to tell a
// buyer where a refund went. It is one short string, because an order can hold [MaxRefunds] of them.
type MaskedAccount string

const maxLastDigits = 4

// Masked returns what may be kept of the account, or "" for a nil account. It keeps at most half of a short number.
func (b *BankAccount) Masked() MaskedAccount {
	if b == nil {
		return ""
	}
	kept := min(maxLastDigits, len(b.Number)/2)
	return MaskedAccount(b.KnownBank().Code + ":" + b.Number[len(b.Number)-kept:])
}

// BankName returns the bank's Korean name, or its code if the bank is not in the table.
func (m MaskedAccount) BankName() string {
	code, _, _ := strings.Cut(string(m), ":")
	bank, _ := FindBank(code)
	return cmp.Or(bank.Name, code)
}

// LastDigits returns the end of the account number.
func (m MaskedAccount) LastDigits() string {
	_, digits, _ := strings.Cut(string(m), ":")
	return digits
}
