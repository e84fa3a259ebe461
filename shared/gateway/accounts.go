package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"hanbeon/shared/payments/payment"
)

// Accounts are a shop's merchant accounts at one gateway. A shop has one account for one-off payments, and
// may have a second for saved cards.
type Accounts []Gateway

// OpenAccounts returns the gateway's accounts that can be opened, without duplicates. If one account opens
// and the other fails, it returns both the open account and the error. A caller that needs a complete list
// must then fail, while a caller that reads a webhook can go on. An account that has no keys, or has test
// keys on a live stack, is an error only if no account opens.
func (s Set) OpenAccounts(ctx context.Context, name payment.GatewayName) (Accounts, error) {
	var o opening
	o.add(s.Open(ctx, name))
	o.add(s.OpenBilling(ctx, name))
	return o.result()
}

// opening collects the accounts that open, and the first reasons why others do not.
type opening struct {
	accounts Accounts
	// unused says that an account has no keys, or has test keys on a live stack. broken is any other error.
	unused, broken error
}

func (o *opening) add(g Gateway, err error) {
	switch {
	case errors.Is(err, ErrNotSetUp) || errors.Is(err, ErrTestKeys):
		o.unused = cmp.Or(o.unused, err)
	case err != nil:
		o.broken = cmp.Or(o.broken, err)
	case len(o.accounts) == 0 || o.accounts[0].Capabilities().Keys != g.Capabilities().Keys:
		o.accounts = append(o.accounts, g)
	}
}

func (o *opening) result() (Accounts, error) {
	if len(o.accounts) == 0 {
		return nil, cmp.Or(o.broken, o.unused)
	}
	return o.accounts, o.broken
}

// resultFor returns only the account whose keys have that hash, if it is open. Otherwise any of the accounts may
// be the record's own, so an account that failed to open is an error.
func (o *opening) resultFor(keysHash string) (Accounts, error) {
	for _, g := range o.accounts {
		if g.Capabilities().Keys.Merchant == keysHash {
			return Accounts{g}, nil
		}
	}
	if o.broken != nil {
		return nil, o.broken
	}
	return o.result()
}

// AccountsFor returns the configured accounts that an attempt may belong to, the usual one first. If the keys that
// the attempt was sent with are still configured, for either use, it returns their account alone.
func (s Set) AccountsFor(ctx context.Context, a *payment.Attempt) (Accounts, error) {
	switch {
	case a.Charge == nil:
		return s.accountsForOneOff(ctx, a)
	case a.PaymentKey == "":
		// A saved card's charge with no payment key is looked up by its order id and may be resent. Both need keys
		// that work for saved cards.
		return s.AccountsForCard(ctx, a.Gateway, a.Merchant)
	}
	var o opening
	o.add(s.OpenBilling(ctx, a.Gateway))
	o.add(s.Open(ctx, a.Gateway))
	return o.resultFor(a.Merchant)
}

// accountsForOneOff is AccountsFor for an attempt that is paid in a payment window. It opens the account for saved
// cards only if the attempt may have been sent with other keys than the usual account has now.
func (s Set) accountsForOneOff(ctx context.Context, a *payment.Attempt) (Accounts, error) {
	usual, err := s.Open(ctx, a.Gateway)
	switch {
	case err != nil && a.Merchant == "":
		return nil, err
	case err == nil && (a.Status == payment.AttemptReady || usual.Capabilities().Keys.Merchant == a.Merchant):
		return Accounts{usual}, nil
	}
	var o opening
	o.add(usual, err)
	o.add(s.OpenBilling(ctx, a.Gateway))
	if a.Merchant == "" {
		// The attempt was stored with no hash of its keys. The usual account is enough for it, so a failure to open
		// the other account is ignored.
		return o.accounts, nil
	}
	return o.resultFor(a.Merchant)
}

// AccountsForCard is AccountsFor for a card that was saved with the API keys of that hash. Each account is a [Biller].
func (s Set) AccountsForCard(ctx context.Context, name payment.GatewayName, keysHash string) (Accounts, error) {
	var o opening
	o.add(s.OpenBilling(ctx, name))
	o.add(s.openOrdinaryBiller(ctx, name))
	return o.resultFor(keysHash)
}

// LookUp asks each account in turn, and returns the first that shows a payment under the query's order id. If none
// does, it returns the first account with its answer.
func (accounts Accounts) LookUp(ctx context.Context, query Query) (Gateway, payment.Answer) {
	first := accounts[0].LookUp(ctx, query)
	for _, g := range accounts[1:] {
		if first.Verdict == payment.Found {
			break
		}
		if answer := g.LookUp(ctx, query); answer.Verdict == payment.Found && answer.Payment.PGOrderID == query.PGOrderID {
			return g, answer
		}
	}
	return accounts[0], first
}

// Keys returns the first account's key hashes, with Merchant combining those of all the accounts. Merchant
// therefore changes when any account's keys change.
func (accounts Accounts) Keys() payment.Keys {
	keys := accounts[0].Capabilities().Keys
	for _, g := range accounts[1:] {
		keys.Merchant += "+" + g.Capabilities().Keys.Merchant
	}
	return keys
}

// ReadWebhook accepts a webhook that is valid for any of the accounts.
func (accounts Accounts) ReadWebhook(header http.Header, body []byte) (Notice, bool) {
	for _, g := range accounts {
		if reader, ok := g.(WebhookReader); ok {
			if notice, ok := reader.ReadWebhook(header, body); ok {
				return notice, true
			}
		}
	}
	return Notice{}, false
}
