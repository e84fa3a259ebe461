package fakekakaopay

import (
	"net/url"
	"time"
	"unicode/utf8"

	"hanbeon/sandbox/fakepg"
)

// life is how long a tid can be paid.
const life = 15 * time.Minute

// The most characters that a field can have.
const (
	mostText    = 100
	mostPayload = 200
	mostURL     = 255
)

func fits(text string, most int) bool { return utf8.RuneCountInString(text) <= most }

func (r request) validForReady() bool {
	for _, text := range []string{r.OrderID, r.UserID, r.ItemName} {
		if text == "" || !fits(text, mostText) {
			return false
		}
	}
	for _, address := range []string{r.ApprovalURL, r.CancelURL, r.FailURL} {
		if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || !fits(address, mostURL) {
			return false
		}
	}
	if r.Quantity == nil || r.Total == nil || r.TaxFree == nil || !fits(r.ItemCode, mostText) {
		return false
	}
	validVAT := r.VAT == nil || *r.VAT >= 0 && *r.VAT <= *r.Total-*r.TaxFree
	return *r.Quantity > 0 && *r.Total > 0 && *r.TaxFree >= 0 && *r.TaxFree <= *r.Total && validVAT
}

// ready makes a new tid at every call, also for an order id that it has seen.
func ready(g *fakepg.Gateway, req request) fakepg.Reply {
	if !req.validForReady() {
		return fail(codeBadRequest)
	}
	purchase := fakepg.Purchase{OrderID: req.OrderID, OrderName: req.ItemName, Amount: int64(*req.Total), TaxFree: int64(*req.TaxFree)}
	session := fakepg.Session{UserID: req.UserID, ItemCode: req.ItemCode, Quantity: int64(*req.Quantity), VAT: vatOf(purchase.Amount - purchase.TaxFree)}
	if req.VAT != nil {
		session.VAT = int64(*req.VAT)
	}
	session.ApprovalURL, session.CancelURL, session.FailURL = req.ApprovalURL, req.CancelURL, req.FailURL
	p := g.Begin(purchase, session, life)

	window := g.WindowURL + "/" + p.Key + "?method=kakaopay"
	return g.OK(object{
		"tid": p.Key, "created_at": stamp(g, p.Session.BegunAt),
		"next_redirect_pc_url": window + "&device=pc", "next_redirect_mobile_url": window + "&device=mobile", "next_redirect_app_url": window + "&device=app",
		"android_app_scheme": "kakaotalk://kakaopay/pg", "ios_app_scheme": "kakaotalk://kakaopay/pg",
	})
}
