package fakepg

// SDKWindow is the [Protocol] of a gateway whose payment window is opened by a browser SDK. The window of any other
// gateway has an address, which carries what the simulated window needs.
type SDKWindow interface {
	// Window reads the JSON request that a page gives to the SDK.
	Window(request []byte) (Window, error)
}

// Window is what the simulated payment window shows, and how it sends the buyer back to the shop.
type Window struct {
	OrderID   string `json:"orderId"`
	OrderName string `json:"orderName"`
	TaxFree   int64  `json:"taxFreeAmount"`
	// Escrow is set if the shop insists on escrow. Otherwise the buyer chooses.
	Escrow         bool `json:"escrow"`
	EscrowProducts int  `json:"escrowProducts"`
	// A buyer who pays goes to ApprovalURL, with the fields of [Protocol.Callback].
	ApprovalURL string `json:"approvalUrl"`
	// A buyer who cancels goes to CancelURL, with CancelFields.
	CancelURL    string            `json:"cancelUrl"`
	CancelFields map[string]string `json:"cancelFields"`
	// Posts is true if the fields are sent as a form post. Otherwise they are the query of a redirect.
	Posts bool `json:"posts"`
}
