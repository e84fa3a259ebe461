package support

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/merchants"
	"hanbeon/shared/payments/payment"
)

// looksLikeSettingName matches a name that is safe to print. Any other name may be a key that was pasted in the wrong place.
var looksLikeSettingName = regexp.MustCompile(`^[A-Z_ -]{1,40}$`)

// checkGatewaySecret finds misspelt names. The stack ignores such an entry, and so runs as if that key were not set.
func (s Support) checkGatewaySecret(ctx context.Context) Check {
	const name = "secret"
	stored, err := s.Deployment.GatewaySecretNames(ctx)
	if err != nil {
		return failing(name, err.Error(), "Store the keys as one JSON object in the secret of the GatewaySecretArn output, as docs/deployment.md shows.")
	} else if len(stored) == 0 {
		return skipped(name, "no key is stored in a gateway secret")
	}
	var known, unknown []string
	for _, driver := range s.Gateways.Drivers {
		_, keys := driver.Settings(new(gateway.Config))
		known = append(known, slices.Sorted(maps.Keys(keys))...)
	}
	for _, entry := range stored {
		switch {
		case slices.Contains(known, entry):
		case looksLikeSettingName.MatchString(entry) || slices.Contains(known, strings.ToUpper(strings.TrimSpace(entry))):
			unknown = append(unknown, fmt.Sprintf("%q", entry))
		default:
			unknown = append(unknown, "an entry whose name may be a key")
		}
	}
	if len(unknown) > 0 {
		return warning(name, "the stack ignores these entries of the gateway secret: "+strings.Join(unknown, ", "),
			"Correct or remove them. The names are "+strings.Join(known, ", ")+".")
	}
	return healthy(name, "the gateway secret has "+strings.Join(stored, ", "))
}

// checkKeyChanges warns of earlier keys whose records no present keys may serve. It reads what the stack has already
// found out, and calls no gateway.
func (s Support) checkKeyChanges(ctx context.Context) Check {
	const name = "accounts"
	overviews, err := s.Merchants.List(ctx, actor.Self, s.Gateways)
	if err != nil {
		return skipped(name, "fix the tables and the gateways' keys first: "+err.Error())
	}
	var lost []string
	for _, overview := range overviews {
		for _, link := range overview.Registry.Links {
			if keys := fmt.Sprintf("%s at %s", link.Old, overview.Registry.Gateway); hasNoSuccessor(overview, link.Old) && !slices.Contains(lost, keys) {
				lost = append(lost, keys)
			}
		}
	}
	if len(lost) > 0 {
		return warning(name, "no present keys are known to be of the same merchant account as these earlier keys, so their payments and cards are not served: "+strings.Join(lost, ", "),
			"Unless you have given that account up, put its keys back in the gateway secret. Run hanbeon accounts and hanbeon cases for the details.")
	}
	return healthy(name, "no change of keys is known to have left a payment or a card behind")
}

// hasNoSuccessor reports whether none of the present keys count as the same merchant account as the old keys.
func hasNoSuccessor(overview merchants.Overview, old string) bool {
	return !slices.ContainsFunc([]payment.Keys{overview.ForPayments, overview.ForCards}, func(present payment.Keys) bool {
		standing := overview.Registry.Standing(old, present.Merchant)
		return present.Merchant != "" && standing != payment.StandingDisproved && standing != payment.StandingUnproven
	})
}
