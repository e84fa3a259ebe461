package fakepg

import (
	"context"
	"io"
	"net/http"
	"time"
)

// CrashHeader on a reply asks the sandbox to kill the function that receives it.
const CrashHeader = "Sandbox-Crash"

// Handler serves the gateway's API, with the faults that belong to the network.
// Calls that are being held end when ctx does.
func (g *Gateway) Handler(ctx context.Context) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		call := g.Parse(g, r, body)
		injected, fault := g.takeFault(call)
		struck := func() {
			if injected != nil {
				injected.strike.Do(func() { close(injected.Struck) })
			}
		}

		var reply Reply
		switch fault.Kind {
		case LostRequest, Hang:
		case Late:
			finish := g.Receive(call, fault)
			struck()
			var delay <-chan time.Time
			if fault.DelayMS > 0 {
				delay = time.After(time.Duration(fault.DelayMS) * time.Millisecond)
			}
			select {
			case <-delay:
			case <-injected.released:
			case <-ctx.Done():
			}
			reply = finish()
			injected.land.Do(func() { close(injected.landed) })
		default:
			reply = g.Receive(call, fault)()
		}
		struck()

		switch fault.Kind {
		case Hang, Timeout:
			select {
			case <-r.Context().Done():
			case <-ctx.Done():
			}
			panic(http.ErrAbortHandler)
		case LostRequest, LostReply:
			panic(http.ErrAbortHandler)
		case Crash:
			w.Header().Set(CrashHeader, "true")
		default:
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		_, _ = w.Write(reply.Body)
	})
}
