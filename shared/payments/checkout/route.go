package checkout

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Auto asks Prepare to choose a gateway that offers the method, is not paused, and has been answering recently.
const Auto payment.GatewayName = "auto"

// availability is how a gateway is doing, as far as new buyers are concerned.
type availability int

const (
	answering availability = iota
	silent
	paused
)

// router chooses gateways for one request. It reads each gateway's availability at most once.
type router struct {
	Checkout
	availability map[payment.GatewayName]availability
}

func (c Checkout) router() router { return router{c, map[payment.GatewayName]availability{}} }

// choose returns the gateway for a new attempt at the order.
func (r router) choose(ctx context.Context, order *payment.Order, req PrepareRequest) (payment.GatewayName, error) {
	candidates, err := r.candidates(req)
	if err != nil {
		return "", err
	}
	method := cmp.Or(req.Method, payment.PayByCard)
	skipBroken := req.Gateway == Auto || req.Method != ""
	if candidates, err = r.withKeys(ctx, candidates, method, skipBroken); err != nil {
		return "", err
	}
	if req.Method != "" {
		if candidates, err = takingOrder(candidates, order, req.Method); err != nil {
			return "", err
		}
	}
	// A page that names a gateway, or names nothing at all, may be unable to open any other gateway's window.
	if req.Gateway != Auto && (req.Gateway != "" || req.Method == "") {
		return candidates[0].Name(), nil
	}
	ranked, err := r.rank(ctx, candidates)
	if err != nil {
		return "", err
	}
	if len(ranked) == 0 {
		return "", apperr.Errorf(apperr.CodeUnavailable, "every gateway for %s is paused: %v", method, candidates.Names())
	}
	return ranked[0], nil
}

// candidates returns the gateways that the request allows, the preferred first.
func (r router) candidates(req PrepareRequest) (gateway.Drivers, error) {
	if req.Gateway == "" || req.Gateway == Auto {
		method := cmp.Or(req.Method, payment.PayByCard)
		if candidates := r.Gateways.CandidatesFor(method); len(candidates) > 0 {
			return candidates, nil
		}
		return nil, apperr.Invalidf("method: PAYMENT_METHODS lists %s only at a gateway that does not offer it", method)
	}
	switch driver := r.Gateways.Find(req.Gateway); {
	case driver == nil:
		return nil, apperr.Invalidf("gateway must be one of %v", append(r.Gateways.Names(), Auto))
	case req.Method != "" && !gateway.Opens(driver, req.Method):
		return nil, apperr.Invalidf("method: %s does not offer %s; leave gateway out, or use one of %v",
			req.Gateway, req.Method, r.Gateways.Offering(req.Method).Names())
	default:
		return gateway.Drivers{driver}, nil
	}
}

// withKeys returns the gateways whose keys can open the method, or an error if none can. With skipBroken, a gateway
// whose keys are faulty is passed over. Otherwise its fault is returned, unless an earlier gateway can be opened.
func (r router) withKeys(ctx context.Context, drivers gateway.Drivers, method payment.Method, skipBroken bool) (usable gateway.Drivers, _ error) {
	refusal := apperr.Invalidf("gateway: no keys are set up for %v", drivers.Names())
	for _, d := range drivers {
		switch g, err := r.Gateways.Open(ctx, d.Name()); {
		case err == nil:
			if restriction := gateway.CheckMethod(g, method); restriction != nil {
				refusal = restriction
			} else {
				usable = append(usable, d)
			}
		case errors.Is(err, gateway.ErrTestKeys):
			refusal = apperr.Invalidf("gateway: %s has test keys, and this stack takes live payments", d.Name())
		case errors.Is(err, gateway.ErrNotSetUp):
		case skipBroken || len(usable) > 0:
			refusal = err
		default:
			return nil, err
		}
	}
	if len(usable) == 0 {
		return nil, refusal
	}
	return usable, nil
}

// takingOrder returns the gateways at which the order can be paid by the method, or an error if there is none.
func takingOrder(drivers gateway.Drivers, order *payment.Order, method payment.Method) (taking gateway.Drivers, refusal error) {
	if method == payment.PayByVirtualAccount && order.DepositWithin == 0 {
		return nil, apperr.Invalidf("method: the order allows no virtual account, because its depositWithinSeconds is 0")
	}
	for _, d := range drivers {
		if least, most := gateway.AmountLimits(d, method); order.Amount < least || order.Amount > most {
			refusal = cmp.Or(refusal, apperr.Invalidf("method: %s takes from %d to %d won by %s", d.Name(), least, most, method))
		} else {
			taking = append(taking, d)
		}
	}
	if len(taking) == 0 {
		return nil, refusal
	}
	return taking, nil
}

// rank leaves out the paused gateways, and moves the silent ones to the end. A silent gateway stays in the list,
// because silence is only a hint and the buyer may have no other gateway.
func (r router) rank(ctx context.Context, drivers gateway.Drivers) ([]payment.GatewayName, error) {
	names := drivers.Names()
	for _, name := range names {
		if _, known := r.availability[name]; known {
			continue
		}
		switch pause, err := gateway.ReadPause(ctx, r.Orders.DB, name); {
		case err != nil:
			return nil, err
		case pause.Active():
			r.availability[name] = paused
		case !r.Health.Answering(ctx, name):
			r.availability[name] = silent
		default:
			r.availability[name] = answering
		}
	}
	names = slices.DeleteFunc(names, func(name payment.GatewayName) bool { return r.availability[name] == paused })
	slices.SortStableFunc(names, func(a, b payment.GatewayName) int { return cmp.Compare(r.availability[a], r.availability[b]) })
	return names, nil
}

// open connects to a gateway, and explains missing keys to the caller.
func (r router) open(ctx context.Context, name payment.GatewayName) (gateway.Gateway, error) {
	g, err := r.Gateways.Open(ctx, name)
	if errors.Is(err, gateway.ErrTestKeys) || errors.Is(err, gateway.ErrNotSetUp) {
		return nil, apperr.Invalidf("gateway: %s: %v", name, err)
	}
	return g, err
}
