package sandbox

import (
	"net/http"
	"strconv"

	"hanbeon/sandbox/fakepg"
)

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
