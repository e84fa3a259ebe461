package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hanbeon/shared/base/typed"
	"hanbeon/shared/payments/payment"
)

// Contract is one entry of the setting PAYMENT_METHODS: a way to pay that the shop may offer.
type Contract struct {
	Method payment.Method
	// Gateway is empty if the shop has the contract at every gateway that offers the method.
	Gateway payment.GatewayName
}

// String returns the entry as the setting spells it.
func (c Contract) String() string {
	return strings.TrimSuffix(string(c.Method)+"@"+string(c.Gateway), "@")
}

// Contracts is the setting PAYMENT_METHODS. The zero value is the default, which [Set.Contracted] describes.
type Contracts struct {
	Listed []Contract
	// Escrow has the entries "escrow" and "escrow@gateway". They get no button, so they are not in Listed.
	Escrow []Contract
	// Faults explains each entry that was left out. A typing mistake must not stop payments and refunds, so the
	// faults are only reported by doctor.
	Faults []string
}

// escrowEntry takes the place of the method in a contract for escrow.
const escrowEntry payment.Method = "escrow"

// CoversEscrow reports whether the entry of [Contracts.Escrow] lets a buyer choose escrow for the method at the gateway.
func (c Contract) CoversEscrow(method payment.Method, name payment.GatewayName) bool {
	return (method == payment.PayByTransfer || method == payment.PayByVirtualAccount) && (c.Gateway == "" || c.Gateway == name)
}

// OffersEscrow reports whether a buyer may choose escrow for the method at the gateway.
func (c Contracts) OffersEscrow(method payment.Method, name payment.GatewayName) bool {
	return slices.ContainsFunc(c.Escrow, func(entry Contract) bool { return entry.CoversEscrow(method, name) })
}

// methodAliases has the usual names of methods, besides their own names and their Korean titles.
var methodAliases = map[string]payment.Method{
	"카드": payment.PayByCard, "신용카드": payment.PayByCard, "cards": payment.PayByCard, "creditcard": payment.PayByCard,
	"애플페이": payment.PayByApplePay, "banktransfer": payment.PayByTransfer, "실시간계좌이체": payment.PayByTransfer,
	"vbank": payment.PayByVirtualAccount, "무통장입금": payment.PayByVirtualAccount, "휴대폰결제": payment.PayByPhone, "mobilephone": payment.PayByPhone,
	"escrow": escrowEntry, "에스크로": escrowEntry,
}

// ReadContracts parses the setting PAYMENT_METHODS, such as "card, naverpay@nicepay". Letter case, quotes and the
// spaces, hyphens and underscores inside a name do not matter. Korean names are accepted too.
func (drivers Drivers) ReadContracts(setting string) (contracts Contracts) {
	for entry := range strings.FieldsFuncSeq(setting, func(r rune) bool { return strings.ContainsRune(",;，、\n", r) }) {
		entry = typed.ID(entry)
		read, err := drivers.readEntry(entry)
		if err != nil {
			contracts.Faults = append(contracts.Faults, fmt.Sprintf("%q: %v", entry, err))
		}
		for _, contract := range read {
			list := &contracts.Listed
			if contract.Method == escrowEntry {
				list = &contracts.Escrow
			}
			if !slices.Contains(*list, contract) {
				*list = append(*list, contract)
			}
		}
	}
	return contracts
}

// readEntry parses the text between two commas, which may hold several contracts with spaces between them.
func (drivers Drivers) readEntry(entry string) ([]Contract, error) {
	var read []Contract
	for words := strings.Fields(entry); len(words) > 0; {
		contract, rest, err := drivers.cutContract(words)
		if err != nil {
			return nil, err
		}
		read, words = append(read, contract), rest
	}
	return read, nil
}

// cutContract parses the contract that the words start with. A name can have spaces, as in "Naver Pay", so the
// longest run of words is tried first. If no run is a contract, the error is that of the longest run.
func (drivers Drivers) cutContract(words []string) (_ Contract, rest []string, firstErr error) {
	const mostWords = 5 // as in "Naver Pay @ Toss Payments"
	for count := min(len(words), mostWords); count > 0; count-- {
		contract, err := drivers.readContract(strings.Join(words[:count], ""))
		if err == nil {
			return contract, words[count:], nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return Contract{}, nil, firstErr
}

func (drivers Drivers) readContract(text string) (Contract, error) {
	methodName, gatewayName, named := strings.Cut(text, "@")
	folded := foldName(methodName)
	method := methodAliases[folded]
	for _, m := range payment.Methods() {
		if folded == foldName(string(m)) || folded == foldName(m.Korean()) {
			method = m
		}
	}
	if method == "" {
		return Contract{}, fmt.Errorf("the method must be one of %v, or %s", payment.Methods(), escrowEntry)
	}
	if !named {
		return Contract{Method: method}, nil
	}
	driver := drivers.FindTyped(gatewayName)
	if driver == nil {
		return Contract{}, fmt.Errorf("the gateway after @ must be one of %v", drivers.Names())
	}
	return Contract{Method: method, Gateway: driver.Name()}, nil
}

var nameSeparators = strings.NewReplacer("_", "", "-", "", "·", "")

func foldName(name string) string { return nameSeparators.Replace(typed.Fold(name)) }
