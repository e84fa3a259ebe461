package checkout

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/payment"
)

// hostedKeyPrefix starts the idempotency key of every attempt that the hosted checkout opens. The key is how the
// return page knows where the buyer came from.
const hostedKeyPrefix = "hosted-checkout/"

// IsHosted reports whether the hosted checkout opened the attempt.
func IsHosted(a *payment.Attempt) bool { return strings.HasPrefix(a.PrepareKey, hostedKeyPrefix) }

// escrowKeySuffix ends the idempotency key of an attempt whose buyer chose escrow on the hosted checkout. No money
// depends on that choice, so the attempt has no field for it.
const escrowKeySuffix = "/escrow"

// AskedForEscrow reports whether the attempt's buyer chose escrow on the hosted checkout. Only the gateway's answer
// tells whether the payment is in escrow.
func AskedForEscrow(a *payment.Attempt) bool {
	return IsHosted(a) && strings.HasSuffix(a.PrepareKey, escrowKeySuffix)
}

// CodeBuyerLeft is the code with which the npm package reports, for any gateway, that the buyer closed the window.
const CodeBuyerLeft = "USER_CANCEL"

// BuyerCanceled reports whether a code from the attempt's payment window means that the buyer chose to leave.
func (c Checkout) BuyerCanceled(a *payment.Attempt, code string) bool {
	driver := c.Gateways.Find(a.Gateway)
	return code == CodeBuyerLeft || driver != nil && driver.BuyerCanceled(code)
}

// Tap is a buyer's press of a button on the hosted checkout.
type Tap struct {
	OrderNo string
	Method  payment.Method
	// Escrow limits the tap to the gateways at which the shop has a contract for escrow.
	Escrow bool
	// ID is the same in every retry of the tap.
	ID string
	// Skip lists the gateways that have already failed during this tap. It is not stored, so it moves no other buyer.
	Skip []payment.GatewayName
	// LastAttempt is the attempt whose window this buyer last opened, and LastCode the code that the window ended with.
	LastAttempt, LastCode string
	// Abandon is the attempt whose virtual account the page showed, if the buyer chose to pay another way.
	Abandon string
	// BaseURL is the address of the API, as the buyer's browser reaches it.
	BaseURL string
}

// Tapped is the result of a [Tap]. With neither field set, no gateway is left for the method.
type Tapped struct {
	Prepared *Prepared
	// Failed is the gateway that could not prepare the attempt. The caller adds it to Skip, and taps again.
	Failed payment.GatewayName
}

var tapIDPattern = regexp.MustCompile(`^[\w-]{1,48}$`)

// Tap prepares an attempt at the best gateway that is left for the method. It tries only that gateway, because one
// gateway that hangs takes all the time that a request has.
func (c Checkout) Tap(ctx context.Context, by actor.Actor, tap Tap) (Tapped, error) {
	order, err := c.Orders.Read(ctx, by, tap.OrderNo)
	if err != nil {
		return Tapped{}, err
	}
	if !tapIDPattern.MatchString(tap.ID) {
		return Tapped{}, apperr.Invalidf("tapId must be 1 to 48 letters, digits, - or _")
	}
	// A stale page must not close an account that its buyer has never seen.
	abandon := order.Status() == payment.OrderWaitingForDeposit && order.ActiveAttempt().PGOrderID == tap.Abandon
	if err := cmp.Or(tap.Method.Check("method"), c.checkTakesTap(ctx, order, abandon)); err != nil {
		return Tapped{}, err
	}
	name, err := c.nextGateway(ctx, order, tap)
	if name == "" {
		return Tapped{}, err
	}

	key := tap.keyPrefix() + string(name) + "/" + strconv.Itoa(len(order.Attempts)+1)
	if tap.Escrow {
		key += escrowKeySuffix
	}
	// Prepare does nothing for a key that it knows, so closing an account needs a new attempt.
	if unused := c.unusedAttempt(order, name, tap); unused != nil && !abandon {
		key = unused.PrepareKey
	}
	prepared, err := c.Prepare(ctx, by, PrepareRequest{
		OrderNo: tap.OrderNo, Gateway: name, Method: tap.Method, AbandonDeposit: abandon, Key: key, BaseURL: tap.BaseURL,
	})
	switch code := apperr.CodeOf(err); {
	case err == nil:
		return Tapped{Prepared: &prepared}, nil
	case apperr.IsPublic(err) && (code == apperr.CodeUnavailable || code == apperr.CodeInvalidRequest):
		return Tapped{Failed: name}, nil
	default:
		return Tapped{}, err
	}
}

func (tap Tap) keyPrefix() string { return hostedKeyPrefix + tap.ID + "/" }

// checkTakesTap returns nil if a window may be opened for the order. Prepare does not check this for an attempt
// that already exists.
func (c Checkout) checkTakesTap(ctx context.Context, order *payment.Order, abandon bool) error {
	if abandon {
		return nil
	}
	if err := c.Orders.CheckTakesAttempts(ctx, order); err != nil {
		return err
	}
	return c.Orders.StoreExpiryIfRefused(ctx, order, cmp.Or(order.CheckNotSubscriptionOrder(), order.CheckPayable(c.Orders.Host.Now())))
}

// nextGateway returns the best gateway that has not failed during the tap. It returns "" if there is none, or if the
// order does not offer the method.
func (c Checkout) nextGateway(ctx context.Context, order *payment.Order, tap Tap) (payment.GatewayName, error) {
	if len(order.Methods) > 0 && !slices.Contains(order.Methods, tap.Method) {
		return "", nil
	}
	// Asking for the one method saves the reads about the other methods' gateways.
	narrowed := *order
	narrowed.Methods = []payment.Method{tap.Method}
	offers, err := c.Offers(ctx, &narrowed)
	for _, offer := range offers {
		candidates := offer.Gateways
		if tap.Escrow {
			candidates = offer.WithEscrow
		}
		for _, name := range candidates {
			if !slices.Contains(tap.Skip, name) {
				return name, nil
			}
		}
	}
	return "", err
}

// unusedAttempt returns the attempt that the tap can use again, or nil. An order has only [payment.MaxAttempts], and
// a reload, Back or a cancel must not use them up. A gateway accepts the same order id again, until a payment
// with that id is approved.
func (c Checkout) unusedAttempt(order *payment.Order, name payment.GatewayName, tap Tap) *payment.Attempt {
	for i := range slices.Backward(order.Attempts) {
		a := &order.Attempts[i]
		if a.Gateway != name || !IsHosted(a) || AskedForEscrow(a) != tap.Escrow {
			continue
		}
		if a.Status == payment.AttemptReady && c.opensAgain(order, a, tap) {
			return a
		}
		break
	}
	return nil
}

// opensAgain reports whether the window of a READY attempt can be opened for the tap.
func (c Checkout) opensAgain(order *payment.Order, a *payment.Attempt, tap Tap) bool {
	ended := a.PGOrderID == tap.LastAttempt && tap.LastCode != ""
	switch {
	case strings.HasPrefix(a.PrepareKey, tap.keyPrefix()):
		return true // the answer to this tap was lost, so the window has never opened
	case a.Session != nil:
		// A cancel ends a session. After Back, no gateway promises that the session's window opens a second time. So
		// that is tried only once half of the attempts are gone.
		return !ended && len(order.Attempts) >= payment.MaxAttempts/2
	default:
		// A window that failed may have objected to the order id itself.
		return !ended || c.BuyerCanceled(a, tap.LastCode)
	}
}

// PayableBy returns the offers whose buttons the hosted checkout shows. It is empty if the order takes no further
// attempt, and has none that a tap could use again.
func (c Checkout) PayableBy(ctx context.Context, order *payment.Order) (payable []Offer, _ error) {
	offers, err := c.Offers(ctx, order)
	refusal := cmp.Or(order.CheckNotSubscriptionOrder(), order.CheckAnotherAttempt())
	onlyUnused := apperr.CodeOf(refusal) == apperr.CodeTooManyAttempts && order.Status() == payment.OrderOpen
	opens := func(names []payment.GatewayName, escrow bool) bool {
		return len(names) > 0 && (refusal == nil || onlyUnused && c.unusedAttempt(order, names[0], Tap{Escrow: escrow}) != nil)
	}
	for _, offer := range offers {
		if !opens(offer.WithEscrow, true) {
			offer.WithEscrow = nil
		}
		if opens(offer.Gateways, false) || offer.WithEscrow != nil {
			payable = append(payable, offer)
		}
	}
	return payable, err
}
