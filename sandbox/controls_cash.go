package sandbox

import (
	"net/http"

	"hanbeon/sandbox/fakepg"
)

// routeReceipts serves the controls with which a test plays the tax office, and a person in the gateway's console.
func routeReceipts(mux *http.ServeMux, base string, g *fakepg.Gateway) {
	type order struct {
		OrderID string `json:"orderId"`
	}
	type cancel struct {
		Key    string `json:"receiptKey"`
		Amount int64  `json:"amount"`
	}
	mux.Handle("POST "+base+"/answer", control(func(in order) (Ledger, error) {
		g.AnswerReceipts(in.OrderID)
		return ledgerOf(g, in.OrderID), nil
	}))
	mux.Handle("POST "+base+"/reject", control(func(r fakepg.Rejection) (fakepg.Rejection, error) { return r, g.RejectReceipt(r) }))
	mux.Handle("POST "+base+"/console-cancel", control(func(in cancel) (Ledger, error) {
		receipt, err := g.ConsoleCancelReceipt(in.Key, in.Amount)
		return ledgerOf(g, receipt.OrderID), err
	}))
}

// routeEscrow serves the controls with which a test plays the buyer of an escrow, and a person in the gateway's console.
func routeEscrow(mux *http.ServeMux, base string, g *fakepg.Gateway) {
	for action, do := range map[string]func(paymentKey string) (fakepg.Payment, error){
		"confirm": g.ConfirmEscrow, "request-cancel": g.RequestEscrowCancel, "withdraw-cancel": g.WithdrawEscrowCancel, "console-delivery": g.ConsoleDelivery,
	} {
		mux.Handle("POST "+base+"/"+action, moveMoney(g, func(m move) (fakepg.Payment, error) { return do(m.Key) }))
	}
}
