package checkoutpage

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/pagekit"
	"hanbeon/shared/web/returnpage"
)

// State selects the page's layout.
type State string

// The states.
const (
	// StateOpen shows the buttons. The notice, if it has any text, stands above them.
	StateOpen State = "open"
	// StateDeposit shows a virtual account. The buttons, if there are any, are behind "pay another way".
	StateDeposit State = "deposit"
	// StateNotice shows only the notice.
	StateNotice State = "notice"
)

// View is what the page shows. It has nothing of the buyer, and none of the order's metadata.
type View struct {
	returnpage.Notice
	State State `json:"state"`
	// Calm is true if the notice above the buttons reports no failure.
	Calm bool `json:"calm,omitempty"`
	// Remarks is the part of the message about the buyer's money and accounts. It stays on screen when the script
	// replaces the notice with a problem of its own.
	Remarks string `json:"remarks,omitempty"`
	// Shop is the shop's name, or else the host of the returnUrl. Test is true if no real money is charged.
	Shop       string         `json:"shop,omitempty"`
	Test       bool           `json:"test,omitempty"`
	OrderName  string         `json:"orderName"`
	Amount     string         `json:"amount"`
	OrderFacts []pagekit.Fact `json:"orderFacts"`
	Buttons    []Button       `json:"buttons,omitempty"`
	// EscrowChosen is true if the buyer chose escrow for their last attempt. The checkbox then starts ticked.
	EscrowChosen bool `json:"escrowChosen,omitempty"`
	// AppScheme is set if the returnUrl leads to the shop's app. A card's or a wallet's app then returns to that app.
	AppScheme string `json:"appScheme,omitempty"`
	// DepositHours is how long the gateway is asked to keep a virtual account open.
	DepositHours int `json:"depositHours,omitempty"`
	// Account is set in StateDeposit.
	Account *Account `json:"account,omitempty"`
}

// Button is one way to pay.
type Button struct {
	Method payment.Method `json:"method"`
	Label  string         `json:"label"`
	// Hint is empty for a wallet, whose button has the wallet's colour and name.
	Hint string `json:"hint,omitempty"`
	// Escrow is true if the buyer may choose escrow with this method.
	Escrow bool `json:"escrow,omitempty"`
}

// Account is the virtual account that awaits a deposit.
type Account struct {
	PGOrderID string `json:"pgOrderId"`
	Number    string `json:"number"`
}

var hints = map[payment.Method]string{
	payment.PayByCard:           "앱카드 또는 카드 번호로 결제",
	payment.PayByEasyPay:        "결제창에서 페이 선택",
	payment.PayByTransfer:       "내 계좌에서 바로 출금",
	payment.PayByVirtualAccount: "발급받은 계좌로 입금",
	payment.PayByPhone:          "통신 요금에 합산해 청구",
}

// Stack is what the page shows of the shop's setup.
type Stack struct {
	ShopName string
	Livemode bool
	// Offers are the ways to pay that the order can use now.
	Offers []checkout.Offer
}

// Read returns the order's present view. The query names the attempt whose window the buyer last opened, and the code
// that the window ended with.
func Read(ctx context.Context, c checkout.Checkout, order *payment.Order, shopName string, query url.Values) (View, error) {
	attempt, arrival := order.Attempt(query.Get("attempt")), returnpage.Arrival{Code: returnpage.ArrivalOf(query).Code}
	if attempt == nil {
		attempt, arrival = cmp.Or(order.ActiveAttempt(), lastAttempt(order)), returnpage.Arrival{}
	}
	s, err := returnpage.SituationOf(ctx, c, order, attempt, arrival)
	if err != nil {
		return View{}, err
	}
	stack := Stack{ShopName: shopName}
	if stack.Livemode, err = c.Gateways.Livemode(ctx); err != nil {
		return View{}, err
	}
	if returnpage.CheckoutNotice(s, false).Payable {
		if stack.Offers, err = c.PayableBy(ctx, order); err != nil {
			return View{}, err
		}
	}
	return Describe(s, stack), nil
}

// lastAttempt returns the zero attempt if the order has none.
func lastAttempt(order *payment.Order) *payment.Attempt {
	if len(order.Attempts) == 0 {
		return new(payment.Attempt)
	}
	return &order.Attempts[len(order.Attempts)-1]
}

// Describe decides what the page shows.
func Describe(s returnpage.Situation, stack Stack) View {
	o := s.Order
	v := View{
		Notice: returnpage.CheckoutNotice(s, len(stack.Offers) > 0), State: StateNotice, AppScheme: pagekit.AppScheme(o.ReturnURL),
		Shop: pagekit.ShopLabel(stack.ShopName, o.ReturnURL), Test: !stack.Livemode, OrderName: o.WindowName(), Amount: pagekit.Won(o.Amount),
		EscrowChosen: checkout.AskedForEscrow(s.Attempt), DepositHours: depositHours(o.DepositWithin),
	}
	v.Remarks, _ = s.Remarks()
	deadline := ""
	switch {
	case !v.Payable:
		stack.Offers = nil
	case v.Result == returnpage.Waiting:
		active := o.ActiveAttempt()
		v.State, v.Account = StateDeposit, &Account{PGOrderID: active.PGOrderID, Number: active.Account.Number}
	case len(stack.Offers) > 0:
		v.State, v.Calm = StateOpen, v.Title == "" || s.BuyerCanceled
		deadline = returnpage.Deadline(o.ExpiresAt)
	default:
		why := "지금은 이용할 수 있는 결제 수단이 없습니다. 잠시 후 다시 시도하거나 상점에 문의해 주세요."
		if o.CheckMayPrepare(s.Now) != nil {
			why = returnpage.CannotPayAgain
		}
		v.Title, v.Message = cmp.Or(v.Title, "지금은 결제할 수 없습니다"), pagekit.Lines(v.Message, why)
	}
	v.OrderFacts = pagekit.Facts("주문번호", o.OrderNo, "결제 기한", deadline)
	for _, offer := range stack.Offers {
		method := offer.Method
		v.Buttons = append(v.Buttons, Button{Method: method, Label: method.Korean(), Hint: hints[method], Escrow: len(offer.WithEscrow) > 0})
	}
	return v
}

// depositHours rounds down to the whole hours that gateways take, so that a gateway's own message to the buyer names
// no later deadline than the order's. No gateway takes less than an hour.
func depositHours(within time.Duration) int {
	return max(1, int(within/time.Hour))
}
