// Package receiver is the event receiver that docs/events.md shows.
package receiver

import (
	"encoding/json"
	"io"
	"net/http"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// State is what an event says about its order.
type State struct {
	OrderNo        string `json:"orderNo"`
	Reference      string `json:"reference"`
	Sequence       int    `json:"sequence"`
	OrderStatus    string `json:"orderStatus"`
	RefundedAmount int64  `json:"refundedAmount"`
}

// Handler verifies each event and passes it to saveIfNewer, which must store
// the state only if its sequence is above the one stored for that orderNo.
func Handler(hook *standardwebhooks.Webhook, saveIfNewer func(State) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// Verify the bytes as they came, before parsing them.
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 64<<10))
		var event struct{ Data State }
		if err != nil || hook.Verify(body, r.Header) != nil || json.Unmarshal(body, &event) != nil {
			http.Error(w, "not an event from hanbeon", http.StatusBadRequest)
			return
		}
		// A ping has sequence 0. Answer 2xx only once the state is safely stored.
		if event.Data.Sequence > 0 && saveIfNewer(event.Data) != nil {
			http.Error(w, "try again", http.StatusInternalServerError)
		}
	}
}
