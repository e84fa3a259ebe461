package returnpage

import (
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/web/pagekit"
)

// Arrival is how the buyer came back from the payment window. Only the browser knows this, so it sends the
// fields with each request for a notice.
type Arrival struct {
	// Authenticated is true while the browser holds an authenticated payment that confirm has not refused.
	Authenticated bool `json:"authenticated,omitempty"`
	// Code is the error code from the payment window, or the code with which confirm refused the payment.
	Code string `json:"code,omitempty"`
}

// Result is the value of the `result` parameter that is added to the shop's returnUrl.
type Result string

// The results.
const (
	Paid    Result = "paid"
	Waiting Result = "waiting"
	Failed  Result = "failed"
	Pending Result = "pending"
	// Registered means that a card was saved. Nothing was paid.
	Registered Result = "registered"
)

// Leave says when the page automatically redirects the buyer to the returnUrl.
type Leave string

// The values of [Leave].
const (
	LeaveNow Leave = "now"
	// LeaveAfterReading waits a few seconds first. It is for a message, such as a reason or a promise of a
	// refund, that the shop's page may not repeat.
	LeaveAfterReading Leave = "after_reading"
	Stay              Leave = "never"
)

// Notice is what the page shows to the buyer. Its texts are in Korean.
type Notice struct {
	Result  Result         `json:"result"`
	Code    string         `json:"code,omitempty"`
	Title   string         `json:"title"`
	Message string         `json:"message"`
	Facts   []pagekit.Fact `json:"facts"`
	// Final is false while a gateway's answer or a deposit may still change the notice. The page keeps
	// polling until it is true.
	Final bool  `json:"final"`
	Leave Leave `json:"leave"`
	// Payable is true if the order can still be paid, perhaps in another window. A page then keeps following the
	// order, although the notice is final.
	Payable bool `json:"payable,omitempty"`
	// CheckoutURL is set if the buyer came from the hosted checkout, and can go on there. The page then leaves for
	// this address instead of ReturnURL.
	CheckoutURL string `json:"checkoutUrl,omitempty"`
	// ReturnURL is the shop's returnUrl, with the result added to its query.
	ReturnURL  string `json:"returnUrl,omitempty"`
	ReceiptURL string `json:"receiptUrl,omitempty"`
	// CashReceiptOffer is set if the buyer can ask for a cash receipt, now or after the deposit.
	CashReceiptOffer *CashReceiptOffer `json:"cashReceiptOffer,omitempty"`
}

// addTo returns the shop's URL with the id and the reference of the order or the card, and with the result.
func (n Notice) addTo(shopURL, idName, id, reference string) string {
	return pagekit.ReturnURL(shopURL, idName, id, "reference", reference, "result", string(n.Result), "code", n.Code)
}

// leavingAfterReading gives the buyer time to read a notice that would leave at once.
func (n Notice) leavingAfterReading() Notice {
	if n.Leave == LeaveNow {
		n.Leave = LeaveAfterReading
	}
	return n
}

// codeNotConfirmed means that no confirm has been sent for the attempt, so the buyer may pay again.
const codeNotConfirmed = "not_confirmed"

func failed(code apperr.Code, title, message string) Notice {
	return Notice{Result: Failed, Code: string(code), Title: title, Message: message, Final: true, Leave: LeaveAfterReading}
}
