package faketoss

import (
	"encoding/json"

	"hanbeon/sandbox/fakepg"
)

// Window implements [fakepg.SDKWindow]. A buyer's cancel carries no order id.
func (Protocol) Window(body []byte) (fakepg.Window, error) {
	type method struct {
		UseEscrow bool              `json:"useEscrow"`
		Products  []json.RawMessage `json:"escrowProducts"`
	}
	var r struct {
		OrderID    string `json:"orderId"`
		OrderName  string `json:"orderName"`
		TaxFree    int64  `json:"taxFreeAmount"`
		SuccessURL string `json:"successUrl"`
		FailURL    string `json:"failUrl"`
		Card       method `json:"card"`
		Transfer   method `json:"transfer"`
		Account    method `json:"virtualAccount"`
	}
	err := json.Unmarshal(body, &r)
	return fakepg.Window{
		OrderID: r.OrderID, OrderName: r.OrderName, TaxFree: r.TaxFree, ApprovalURL: r.SuccessURL, CancelURL: r.FailURL,
		Escrow:         r.Card.UseEscrow || r.Transfer.UseEscrow || r.Account.UseEscrow,
		EscrowProducts: max(len(r.Card.Products), len(r.Transfer.Products), len(r.Account.Products)),
		CancelFields:   map[string]string{"code": "PAY_PROCESS_CANCELED", "message": "결제를 취소하셨습니다."},
	}, err
}
