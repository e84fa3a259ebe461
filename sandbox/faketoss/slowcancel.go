package faketoss

import (
	"cmp"
	"encoding/json"
	"net/http"

	"hanbeon/sandbox/fakepg"
)

// ShowsSlowCancels implements [fakepg.SlowCanceler]. Toss cancels a foreign wallet's payment slowly.
func (Protocol) ShowsSlowCancels(g *fakepg.Gateway) bool { return !g.Has(OldAPIVersion) }

// AcceptCancel implements [fakepg.SlowCanceler].
func (p Protocol) AcceptCancel(g *fakepg.Gateway, r *http.Request, body []byte) (fakepg.SlowCancel, fakepg.Reply) {
	var req request
	_ = json.Unmarshal(body, &req) // an unreadable request asks for the whole balance
	held, _ := g.Payment(p.Parse(g, r, body).PaymentKey)
	return fakepg.SlowCancel{Amount: *cmp.Or(req.CancelAmount, &held.Balance), Reason: req.Reason}, lookUp(g, held.Key, held.Merchant)
}

// WithSlowCancel implements [fakepg.SlowCanceler].
func (Protocol) WithSlowCancel(reply fakepg.Reply, cancel fakepg.SlowCancel) fakepg.Reply {
	var shown object
	if reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &shown) != nil || shown == nil {
		return reply
	}
	status := "IN_PROGRESS"
	if cancel.Aborted {
		status = "ABORTED"
	}
	cancels, _ := shown["cancels"].([]any)
	shown["cancels"] = append(cancels, object{"cancelAmount": cancel.Amount, "cancelReason": cancel.Reason, "cancelStatus": status})
	return fakepg.JSON(http.StatusOK, shown)
}
