package support

import (
	"context"
	"slices"
	"strings"
)

// Stack names a stack and its addresses. The command line checks the addresses from the outside, as a buyer reaches
// them.
type Stack struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// PublicURL and DomainURL are empty if they are not set.
	PublicURL string `json:"publicUrl,omitempty"`
	DomainURL string `json:"domainUrl,omitempty"`
}

// Deployment holds the settings that the doctor checks.
type Deployment struct {
	Stack
	ShopName         string
	BillingRate      int
	HasDefaultPrefix bool
	// GatewaySecretNames lists the names in the gateway secret.
	GatewaySecretNames func(ctx context.Context) ([]string, error)
}

// namedFor reports whether one of the words in the stack's name is among these.
func (s Stack) namedFor(words ...string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(s.Name), "-"), func(word string) bool { return slices.Contains(words, word) })
}

// checkEnvironment compares the stack's name with the mode of its keys and with its order prefix.
// livemode is nil if the keys have no single mode.
func (d Deployment) checkEnvironment(livemode *bool, orderPrefix string) Check {
	const name = "environment"
	forLive, forTests := d.namedFor("live", "prod", "production"), d.namedFor("test", "dev", "staging", "sandbox")
	switch {
	case forLive == forTests:
		return skipped(name, "the stack is "+d.Name+", whose name says neither test nor live")
	case livemode == nil:
		return skipped(name, "the stack is "+d.Name+"; fix its mode first")
	case forLive && !*livemode:
		return failing(name, "the stack "+d.Name+" has test keys, so its orders can be paid with test money",
			"Put the live keys in this stack's gateway secret. Ship nothing that was paid here so far.")
	case forTests && *livemode:
		return failing(name, "the stack "+d.Name+" has live keys, so a test moves real money",
			"Refund what was paid here with the live keys. Then put the test keys in this stack's gateway secret.")
	case forTests && d.HasDefaultPrefix:
		return warning(name, "the stack "+d.Name+" has the default order prefix, so another stack or a sandbox on the same merchant account can take its orders for its own",
			"Deploy this stack with a prefix of its own, such as OrderPrefix=TEST.")
	case forLive && orderPrefix == "TEST":
		return warning(name, "the stack "+d.Name+" has the order prefix TEST, so buyers see that word in their order numbers",
			"Before the first real order, deploy this stack with a prefix of its own, such as OrderPrefix=SHOP.")
	}
	return healthy(name, "the keys of the stack "+d.Name+" are of the mode that its name says")
}

func (s Support) checkShopName(context.Context) Check {
	const name = "shop name"
	if s.Deployment.ShopName == "" {
		return warning(name, "the hosted pages do not say which shop a buyer is paying", "If you use the hosted checkout or memberships, deploy with the ShopName parameter.")
	}
	return healthy(name, "the hosted pages show "+s.Deployment.ShopName)
}

// checkBuyerKey checks the secret that buyers' names, phone numbers and addresses are hashed with. An order is created
// even if the secret cannot be read, and can then never be found by its buyer.
func (s Support) checkBuyerKey(ctx context.Context) Check {
	const name = "buyer key"
	switch keys, err := s.BuyerKeys.Read(ctx); {
	case err != nil:
		return failing(name, "the buyer key cannot be read, so new orders cannot be found by their buyer", "Check that the stack's BuyerKeySecret exists, and is not scheduled for deletion.")
	case len(keys) == 0:
		return warning(name, "the stack has no buyer key, so orders cannot be found by their buyer", "Put the earlier value back into BuyerKeySecret, or any long random text if there was none.")
	default:
		return healthy(name, "orders can be found by their buyer")
	}
}
