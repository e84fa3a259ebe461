package fakenicepay

import (
	"encoding/json"
	"strconv"

	"hanbeon/sandbox/fakepg"
)

// Window implements [fakepg.SDKWindow]. A buyer's cancel carries no tid and no signature.
func (Protocol) Window(body []byte) (fakepg.Window, error) {
	var r struct {
		ClientID  string `json:"clientId"`
		OrderID   string `json:"orderId"`
		Amount    int64  `json:"amount"`
		GoodsName string `json:"goodsName"`
		TaxFree   int64  `json:"taxFreeAmt"`
		ReturnURL string `json:"returnUrl"`
		UseEscrow bool   `json:"useEscrow"`
	}
	err := json.Unmarshal(body, &r)
	return fakepg.Window{
		OrderID: r.OrderID, OrderName: r.GoodsName, TaxFree: r.TaxFree, ApprovalURL: r.ReturnURL, CancelURL: r.ReturnURL, Posts: true, Escrow: r.UseEscrow,
		CancelFields: map[string]string{
			"authResultCode": "I002", "authResultMsg": "결제를 취소하셨습니다.",
			"orderId": r.OrderID, "amount": strconv.FormatInt(r.Amount, 10), "clientId": r.ClientID,
		},
	}, err
}
