package sandbox

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// routeCards serves the controls with which a test plays the owner of a saved card, and its issuer.
func routeCards(mux *http.ServeMux, base string, g *fakepg.Gateway, saver fakepg.CardSaver) {
	type card struct {
		CustomerKey string        `json:"customerKey"`
		Method      fakepg.Method `json:"method"`
		Code        string        `json:"code"`
	}
	mux.HandleFunc("GET "+base, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, g.Cards()) })
	mux.Handle("POST "+base+"/authorize", control(func(c card) (map[string]string, error) {
		c.Method = cmp.Or(c.Method, fakepg.Card)
		if !saver.ValidCustomerKey(c.CustomerKey) || c.Method != fakepg.Card && c.Method != fakepg.Transfer {
			return nil, errors.New("customerKey must be the one in the card's window, and method is card or transfer")
		}
		return map[string]string{"authKey": g.AuthorizeCard(c.CustomerKey, c.Method).AuthKey, "customerKey": c.CustomerKey}, nil
	}))
	mux.Handle("POST "+base+"/decline", control(func(c card) (fakepg.SavedCard, error) {
		return g.ChangeCard(c.CustomerKey, func(saved *fakepg.SavedCard) { saved.Declines = cmp.Or(c.Code, g.Codes().Declined) })
	}))
	mux.Handle("POST "+base+"/accept", control(func(c card) (fakepg.SavedCard, error) {
		return g.ChangeCard(c.CustomerKey, func(saved *fakepg.SavedCard) { saved.Declines = "" })
	}))
	mux.Handle("POST "+base+"/delete", control(func(c card) (fakepg.SavedCard, error) { return saver.DeleteCard(g, c.CustomerKey) }))
}

// routeSeeding serves the control that makes billing keys exist at the simulated gateway, ready to be imported. They
// belong to the account at which the stack saves cards.
func (s *Sandbox) routeSeeding(mux *http.ServeMux, base string, g *fakepg.Gateway, saver fakepg.CardSaver) {
	type key struct {
		BillingKey  string `json:"billingKey"`
		CustomerKey string `json:"customerKey"`
	}
	const bodyBytes = 32 << 20 // over 100,000 keys of the usual length
	mux.Handle("POST "+base+"/seed", controlUpTo(bodyBytes, func(body struct{ Keys []key }) (map[string]int, error) {
		if len(body.Keys) == 0 || slices.ContainsFunc(body.Keys, func(k key) bool { return k.BillingKey == "" || k.CustomerKey == "" }) {
			return nil, errors.New("keys must be a list of objects, each with a billingKey and a customerKey")
		}
		added, secretKey := 0, s.Settings.Gateways[payment.GatewayName(g.Name())].Billing.SecretKey
		for _, k := range body.Keys {
			if saver.SeedKey(g, secretKey, k.BillingKey, k.CustomerKey) {
				added++
			}
		}
		return map[string]int{"added": added}, nil
	}))
}
