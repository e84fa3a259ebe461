package gateway

import (
	"slices"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// AmountLimiter is the [Driver] of a gateway that declines some amounts whoever the buyer is.
type AmountLimiter interface {
	// AmountLimits returns the smallest and the largest amount that can be paid by the method.
	AmountLimits(method payment.Method) (least, most money.Won)
}

// AmountLimits returns the smallest and the largest amount that can be paid by a method at the gateway.
func AmountLimits(d Driver, method payment.Method) (least, most money.Won) {
	if limiter, ok := d.(AmountLimiter); ok {
		return limiter.AmountLimits(method)
	}
	return 1, money.MaxAmount
}

// MethodRestricter is a [Gateway] whose keys may open fewer methods than its [Driver] lists.
type MethodRestricter interface {
	// CheckMethod returns a validation error if these keys cannot open the method's window.
	CheckMethod(method payment.Method) error
}

// CheckMethod returns a validation error if the gateway's keys cannot open a method that its driver lists.
func CheckMethod(g Gateway, method payment.Method) error {
	if restricter, ok := g.(MethodRestricter); ok {
		return restricter.CheckMethod(method)
	}
	return nil
}

// Opens reports whether the gateway can open the method's window, with the right keys. See [CheckMethod].
func Opens(d Driver, method payment.Method) bool { return slices.Contains(d.Methods(), method) }

// isWalletService reports whether the gateway is a wallet's own service. Such a gateway takes no cards.
func isWalletService(d Driver) bool { return !Opens(d, payment.PayByCard) }

// Offering returns the gateways that can open the method's window. A wallet's own service comes first.
func (drivers Drivers) Offering(method payment.Method) Drivers {
	var walletServices, others Drivers
	for _, d := range drivers {
		switch {
		case !Opens(d, method):
			continue
		case isWalletService(d):
			walletServices = append(walletServices, d)
		default:
			others = append(others, d)
		}
	}
	return slices.Concat(walletServices, others)
}

// Contracted returns the contracts whose methods the hosted page offers. If PAYMENT_METHODS lists none, they are
// those that come with a gateway's keys: cards, and each wallet at its own service.
func (s Set) Contracted() []Contract {
	if len(s.Contracts.Listed) > 0 {
		return s.Contracts.Listed
	}
	contracts := []Contract{{Method: payment.PayByCard}}
	for _, d := range s.Drivers {
		if isWalletService(d) {
			for _, method := range d.Methods() {
				contracts = append(contracts, Contract{method, d.Name()})
			}
		}
	}
	return contracts
}

// ContractedMethods returns the methods of [Set.Contracted], each once.
func (s Set) ContractedMethods() (methods []payment.Method) {
	for _, contract := range s.Contracted() {
		if !slices.Contains(methods, contract.Method) {
			methods = append(methods, contract.Method)
		}
	}
	return methods
}

// ContractedFor returns the gateways at which the shop has a contract for the method, the preferred first. Some
// of them may have no keys.
func (s Set) ContractedFor(method payment.Method) (drivers Drivers) {
	for _, contract := range s.Contracted() {
		if contract.Method != method {
			continue
		}
		for _, d := range s.Covering(contract) {
			if drivers.Find(d.Name()) == nil {
				drivers = append(drivers, d)
			}
		}
	}
	return drivers
}

// Covering returns the gateways that the contract is for, as far as they offer its method.
func (drivers Drivers) Covering(contract Contract) Drivers {
	return slices.DeleteFunc(drivers.Offering(contract.Method), func(d Driver) bool {
		return contract.Gateway != "" && contract.Gateway != d.Name()
	})
}

// CandidatesFor returns the gateways that prepare may choose for a method, the preferred first. A shop with its
// own payment page need not list its methods. So a method that is not listed may go to any gateway that offers it.
func (s Set) CandidatesFor(method payment.Method) Drivers {
	if slices.ContainsFunc(s.Contracts.Listed, func(c Contract) bool { return c.Method == method }) {
		return s.ContractedFor(method)
	}
	return s.Offering(method)
}
