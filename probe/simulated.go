package probe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// SimulatedBuyer plays the buyer at a sandbox's simulated gateway.
type SimulatedBuyer struct {
	// URL is the simulated gateway's, under the sandbox's /sandbox/.
	URL string
	// Clock is set if its Sleep moves the sandbox's clock. Without one, the buyer skips every long wait.
	Clock clock.Host
}

// ReturnURL implements [Buyer].
func (b SimulatedBuyer) ReturnURL() string { return b.URL + "/returned" }

// Pay implements [Buyer].
func (b SimulatedBuyer) Pay(ctx context.Context, purchase Purchase) (gateway.Fields, error) {
	if _, err := purchase.Window(b.ReturnURL()); err != nil {
		return nil, err
	}
	bought := fakepg.Purchase{OrderID: purchase.OrderID, Amount: int64(purchase.Amount), CashReceipt: purchase.CashReceipt, Escrow: purchase.Escrow}
	if purchase.Method == payment.PayByVirtualAccount || purchase.Method == payment.PayByTransfer {
		bought.Method = fakepg.Method(purchase.Method)
	}
	if purchase.Visit == VisitToLeave {
		return nil, cmp.Or(b.post(ctx, "/leave", bought, new(struct{})), ErrUnpaid)
	}
	var handed gateway.Fields
	err := b.post(ctx, "/authenticate", bought, &handed)
	if err == nil && handed["amount"] == "" { // a failure has only the order id and a code
		err = ErrUnpaid
	}
	return handed, err
}

// Wait implements [Buyer].
func (b SimulatedBuyer) Wait(ctx context.Context, d time.Duration, _ string) error {
	if b.Clock == nil {
		return ErrSkipped
	}
	return b.Clock.Sleep(ctx, d)
}

// Deposit implements [Buyer].
func (b SimulatedBuyer) Deposit(ctx context.Context, paymentKey string, _ payment.Account) (bool, error) {
	return true, b.post(ctx, "/deposit", map[string]string{"paymentKey": paymentKey}, new(struct{}))
}

// SaveCard implements [Buyer].
func (b SimulatedBuyer) SaveCard(ctx context.Context, window func(string) gateway.CardWindow) (auth billing.Authorization, err error) {
	err = b.post(ctx, "/cards/authorize", map[string]string{"customerKey": window(b.URL).CustomerKey}, &auth)
	return auth, err
}

func (b SimulatedBuyer) post(ctx context.Context, control string, body, into any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, b.URL+control, bytes.NewReader(fakepg.JSON(0, body).Body))
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s, so it is no simulated gateway", req.URL, resp.Status)
	}
	return json.NewDecoder(resp.Body).Decode(into)
}
