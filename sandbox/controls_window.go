package sandbox

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"hanbeon/sandbox/fakepg"
)

// routeWindow serves the controls with which a test plays the buyer in the payment window.
func routeWindow(mux *http.ServeMux, base string, g *fakepg.Gateway) {
	mux.Handle("POST "+base+"/authenticate", control(func(p fakepg.Purchase) (map[string]string, error) { return authenticate(g, p) }))
	if g.Traits().Begins {
		mux.Handle("GET "+base+"/window/{key}", openWindow(g))
		mux.Handle("POST "+base+"/leave", control(func(p fakepg.Purchase) (Ledger, error) {
			_, err := g.Leave(p)
			return ledgerOf(g, p.OrderID), err
		}))
	}
}

// authenticate takes a buyer through the window, and returns the fields that the window gives to the browser.
func authenticate(g *fakepg.Gateway, p fakepg.Purchase) (map[string]string, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	if p.Method == fakepg.VirtualAccount && !g.Traits().VirtualAccounts {
		return nil, fmt.Errorf("%s has no virtual accounts", g.Name())
	}
	if p.Escrow && !g.Traits().HasEscrow {
		return nil, fmt.Errorf("%s has no escrow", g.Name())
	}
	authenticated, err := g.TryAuthenticate(p)
	if errors.Is(err, fakepg.ErrWindowEnded) {
		err = nil // the window sends the buyer back with a failure
	}
	return g.Callback(authenticated), err
}

// openWindow redirects a begun payment's address to the simulated window. That address is stored on the attempt, so
// it is as short as a real gateway's, and the redirect adds what the window needs.
func openWindow(g *fakepg.Gateway) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := g.Payment(r.PathValue("key"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		fields := r.URL.Query()
		for name, value := range map[string]string{
			"gateway": g.Name(), "orderId": p.OrderID, "key": p.Key, "amount": strconv.FormatInt(p.Amount, 10), "orderName": p.OrderName,
			"approvalUrl": p.Session.ApprovalURL, "cancelUrl": p.Session.CancelURL, "failUrl": p.Session.FailURL,
		} {
			fields.Set(name, value)
		}
		w.Header().Set("Location", "/shop/window.html#"+fields.Encode())
		w.WriteHeader(http.StatusFound)
	}
}
