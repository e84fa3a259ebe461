package sandbox

import (
	"cmp"
	"errors"
	"net/http"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
)

// routeCards serves the controls with which a test plays the owner of a saved card, and its issuer.
func routeCards(mux *http.ServeMux, g *fakepg.Gateway) {
	type card struct {
		CustomerKey string        `json:"customerKey"`
		Method      fakepg.Method `json:"method"`
		Code        string        `json:"code"`
	}
	const base = "/sandbox/toss/cards"
	mux.HandleFunc("GET "+base, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, g.Cards()) })
	mux.Handle("POST "+base+"/authorize", control(func(c card) (map[string]string, error) {
		if c.Method = cmp.Or(c.Method, fakepg.Card); !faketoss.ValidCustomerKey(c.CustomerKey) || c.Method != fakepg.Card && c.Method != fakepg.Transfer {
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
	mux.Handle("POST "+base+"/delete", control(func(c card) (fakepg.SavedCard, error) { return faketoss.DeleteCard(g, c.CustomerKey) }))
}
