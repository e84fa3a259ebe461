package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

// Ledger is what a simulated gateway knows of an order, or of all.
type Ledger struct {
	// Net is the money that the shop holds.
	Net     int64             `json:"net"`
	Entries fakepg.Entries    `json:"entries"`
	Calls   []fakepg.Received `json:"calls"`
	// Receipted is what the cash receipts stand for now.
	Receipted int64           `json:"receipted"`
	Receipts  fakepg.Receipts `json:"receipts"`
	// Escrows has the escrow of each payment that has one, by its paymentKey.
	Escrows map[string]fakepg.Escrow `json:"escrows"`
}

func ledgerOf(g *fakepg.Gateway, orderID string) Ledger {
	entries, receipts, escrows := g.Entries(orderID), g.Receipts(orderID), map[string]fakepg.Escrow{}
	for _, e := range entries {
		if p, _ := g.Payment(e.Key); p.Held.Key != "" {
			escrows[p.Key] = p.Held
		}
	}
	return Ledger{Net: entries.Net(), Entries: entries, Calls: g.Calls(orderID), Receipted: receipts.Standing(), Receipts: receipts, Escrows: escrows}
}

// routeControls serves each simulated gateway's API, and the controls with
// which a shop's own tests play the buyer, the bank and the network.
func (s *Sandbox) routeControls(mux *http.ServeMux) {
	s.routeClock(mux)
	for name, g := range s.Gateways {
		base := "/sandbox/" + name
		s.routeGatewayAPI(mux, base, g)
		routeWindow(mux, base, g)
		routeMoney(mux, base, g)
		s.routeFaults(mux, base, g)
		if g.Traits().HasEscrow {
			routeEscrow(mux, base+"/escrow", g)
		}
		if g.Traits().IssuesReceipts {
			routeReceipts(mux, base+"/receipts", g)
		}
		if saver, saves := g.Protocol.(fakepg.CardSaver); saves {
			routeCards(mux, base+"/cards", g, saver)
			s.routeSeeding(mux, base+"/cards", g, saver)
		}
	}
}

// routeFaults serves the controls with which a test makes the gateway fail, or gives it quirks.
func (s *Sandbox) routeFaults(mux *http.ServeMux, base string, g *fakepg.Gateway) {
	mux.Handle("POST "+base+"/faults", control(func(f fakepg.Fault) (fakepg.Fault, error) {
		if f.Kind == fakepg.Late && f.DelayMS == 0 {
			// Late enough to land after the net-cancel.
			f.DelayMS = int((s.Settings.Timing.StuckAfter + s.Settings.Timing.LockLease + time.Second).Milliseconds())
		}
		if err := f.Check(); err != nil {
			return f, err
		}
		f.Times = cmp.Or(f.Times, 1)
		g.Inject(f)
		return f, nil
	}))
	mux.HandleFunc("DELETE "+base+"/faults", func(w http.ResponseWriter, _ *http.Request) {
		g.Heal()
		w.WriteHeader(http.StatusNoContent)
	})
	mux.Handle("PUT "+base+"/quirks", control(func(quirks []fakepg.Quirk) ([]fakepg.Quirk, error) {
		for _, quirk := range quirks {
			if !slices.Contains(g.Quirks().All(), quirk) {
				return nil, fmt.Errorf("%s has no quirk %q; its quirks are %v", g.Name(), quirk, g.Quirks().All())
			}
		}
		g.SetQuirks(quirks...)
		return quirks, nil
	}))
}

// routeMoney serves the ledger, and the controls with which a test plays the bank and a person in the gateway's console.
func routeMoney(mux *http.ServeMux, base string, g *fakepg.Gateway) {
	mux.HandleFunc("GET "+base+"/ledger", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, http.StatusOK, ledgerOf(g, cmp.Or(r.URL.Query().Get("orderNo"), r.URL.Query().Get("orderId"))))
	})
	mux.Handle("POST "+base+"/deposit", moveMoney(g, func(m move) (fakepg.Payment, error) { return g.DepositOf(m.Key, max(m.Amount, 0)) }))
	mux.Handle("POST "+base+"/reverse-deposit", moveMoney(g, func(m move) (fakepg.Payment, error) { return g.ReverseDeposit(m.Key) }))
	mux.Handle("POST "+base+"/console-refund", moveMoney(g, func(m move) (fakepg.Payment, error) { return g.ConsoleRefund(m.Key, m.Amount) }))
}

type move struct {
	Key    string `json:"paymentKey"`
	Amount int64  `json:"amount"`
}

// moveMoney is a control that changes one payment, and answers with the ledger of its order.
func moveMoney(g *fakepg.Gateway, do func(move) (fakepg.Payment, error)) http.Handler {
	return control(func(m move) (Ledger, error) {
		p, err := do(m)
		return ledgerOf(g, p.OrderID), err
	})
}

// control serves a function that takes and returns JSON. Any error is answered with HTTP 400.
func control[In, Out any](do func(In) (Out, error)) http.Handler { return controlUpTo(64<<10, do) }

func controlUpTo[In, Out any](bodyBytes int64, do func(In) (Out, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, bodyBytes))
		decoder.DisallowUnknownFields()
		var in In
		var out Out
		err := decoder.Decode(&in)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s must not be a JSON %s", cmp.Or(wrong.Field, "the body"), wrong.Value)
		} else if errors.Is(err, io.EOF) {
			err = errors.New("the request needs a JSON body")
		}
		if err == nil {
			out, err = do(in)
		}
		if err != nil {
			writeJSON(w, http.StatusBadRequest, map[string]string{"detail": err.Error()})
			return
		}
		writeJSON(w, http.StatusOK, out)
	})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
