package billing

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// minAmount is the smallest amount that a card can be charged.
const minAmount money.Won = 100

// Price is what one period costs.
type Price struct {
	Amount  money.Won `store:"amount"`
	TaxFree money.Won `store:"taxFree,omitempty"`
}

// Taxable returns the part of the price that is not tax-free.
func (p Price) Taxable() money.Won { return p.Amount - p.TaxFree }

// Check validates the price. The error names the first invalid field.
func (p Price) Check() error {
	if p.Amount < minAmount || p.Amount > money.MaxAmount {
		return apperr.Invalidf("amount must be a whole number of won from %d to %d", minAmount, money.MaxAmount)
	}
	return money.CheckAmounts(p.Amount, p.TaxFree)
}

// PlanChange is a plan that starts with a later period. It becomes a phase when that period gets its order.
type PlanChange struct {
	Plan
	From int `store:"from"`
	// ConsentedAt is when the buyer agreed to a rise, and NoticedAt is when the rise's notice was emitted. See rise.go.
	ConsentedAt time.Time `store:"consentedAt,omitempty"`
	NoticedAt   time.Time `store:"noticedAt,omitempty"`
}

// farPeriod is a period so late that any scheduled change applies to it.
const farPeriod = math.MaxInt

// PlanOf returns the plan of the unpaid period, or of a later period.
func (s *Subscription) PlanOf(period int) Plan {
	if c := s.PlanChange; c != nil && period >= c.From {
		return c.Plan
	}
	return s.Plan
}

// PriceRequest is a request to change the price.
type PriceRequest struct {
	Amount money.Won
	// TaxFree is nil if it was left out.
	TaxFree     *money.Won
	ConsentedAt time.Time
}

// priceFor returns the validated price that a request asks for. The request may omit the tax-free part if the
// present price is fully taxable or fully tax-free. The new price is then also fully taxable or fully tax-free.
func (s *Subscription) priceFor(req PriceRequest) (Price, error) {
	price := Price{Amount: req.Amount}
	switch {
	case req.TaxFree != nil:
		price.TaxFree = *req.TaxFree
	case s.TaxFree == s.Amount:
		price.TaxFree = req.Amount
	case s.TaxFree > 0:
		return price, apperr.Invalidf("taxFreeAmount is required, since a part of the present price is tax-free")
	}
	return price, price.Check()
}

// request returns the entry by which a repeat of the request is recognised.
func (r PriceRequest) request() Request {
	return Request{ID: pricePrefix + Digest(fmt.Sprint(r.Amount, r.taxFreeForDigest()))}
}

// taxFreeForDigest returns -1 for a tax-free part that was left out, so that it differs from a part of 0.
func (r PriceRequest) taxFreeForDigest() money.Won {
	if r.TaxFree == nil {
		return -1
	}
	return *r.TaxFree
}

// HasPrice reports whether a request to change the price is a replay.
func (s *Subscription) HasPrice(req PriceRequest, now time.Time) bool {
	// The request has no id of its own. If the plan has changed since the same price was asked for, a late repeat
	// must not give the new plan that price.
	i := slices.IndexFunc(s.Requests, func(r Request) bool { return r.ID == req.request().ID && now.Sub(r.At) < day })
	if i >= 0 && slices.ContainsFunc(s.Requests[i:], Request.changesPlan) {
		return true
	}
	price, err := s.priceFor(req)
	return err == nil && price == s.PlanOf(farPeriod).Price && !s.renewsConsent(req.ConsentedAt)
}

// renewsConsent reports whether the scheduled rise now starts after its consent has run out, and consentedAt is a newer
// consent. The same price is then a new request, and not a replay.
func (s *Subscription) renewsConsent(consentedAt time.Time) bool {
	rise := s.riseAt(farPeriod)
	return rise != nil && consentedAt.After(rise.ConsentedAt) && s.PlanChangeAt().After(rise.ConsentedAt.Add(consentValidFor))
}

// ChangePrice schedules a new price for the present plan. See [Subscription.schedulePlan].
func (s *Subscription) ChangePrice(req PriceRequest, at clock.Moment) error {
	price, err := s.priceFor(req)
	if err != nil {
		return err
	}
	if next := s.PlanOf(farPeriod); next.Name != s.Name || next.Interval != s.Interval {
		return refuseInState("another plan is scheduled, so a price alone could mean either; change the plan at the period's end instead")
	}
	if err := s.schedulePlan(Plan{Price: price, Name: s.Name, Interval: s.Interval}, req.ConsentedAt, at); err != nil {
		return err
	}
	s.remember(req.request(), at.Now)
	return nil
}

// schedulePlan schedules a new plan, and replaces any scheduled change that has not started. A lower price
// starts with the first period that has no order yet. A higher price needs the buyer's consent, and starts
// with the first renewal that is at least 7 days away.
func (s *Subscription) schedulePlan(plan Plan, consentedAt time.Time, at clock.Moment) error {
	if err := cmp.Or(s.checkNotEnded(at.Now), s.checkNotOnJoinPage()); err != nil {
		return err
	}
	if s.isPurchasing() {
		return s.checkNoOpenCharge()
	}
	change, announced := &PlanChange{Plan: plan, From: s.Unpaid}, s.PlanOf(s.Unpaid)
	if s.OrderOf(s.Unpaid) != "" {
		change.From++
	}
	if plan.isRiseFrom(s.Plan) {
		if s.pausedWithNoDate() {
			return refuseInState("the subscription has a pause with no end, so a higher price could get no notice; send it after the resume")
		}
		// The millisecond lets a renewal that is exactly 7 days away have the rise.
		change.From = s.PeriodAt(at.Now.Add(noticeAhead-time.Millisecond)) + 1
		change.ConsentedAt = consentedAt.UTC()
		if err := checkConsent(consentedAt, s.Start(change.From), at.Now); err != nil {
			return err
		}
	}
	if err := s.checkKeepsAnnounced(change, at.Now); err != nil {
		return err
	}
	if old := s.PlanChange; old != nil && old.Plan == plan && old.From <= change.From {
		change.From, change.NoticedAt = old.From, old.NoticedAt // the same plan keeps its date and its notice
		change.ConsentedAt = later(change.ConsentedAt, old.ConsentedAt)
	}
	s.PlanChange = change
	if plan == s.Plan {
		s.PlanChange = nil // the request takes the scheduled change back
	}
	if s.PlanOf(s.Unpaid) != announced {
		s.Announced = s.Unpaid - 1 // the next charge differs, so it needs a new notice
	}
	s.emitUpdated(at)
	return nil
}

// checkKeepsAnnounced refuses a change that would raise the price of a renewal that is less than 7 days away.
// The buyer has had notice of that price. This matters when a scheduled reduction is undone.
func (s *Subscription) checkKeepsAnnounced(change *PlanChange, now time.Time) error {
	after := Subscription{Plan: s.Plan, PlanChange: change}
	// A resume can bring the unpaid period forward to the start of the pause.
	for period, start := s.Unpaid, s.ServedUntil(); start.Before(now.Add(noticeAhead)); period, start = period+1, s.Start(period+1) {
		announced := s.PlanOf(period)
		if after.PlanOf(period).isRiseFrom(announced) && (s.Pause == "" || announced != s.Plan) {
			return apperr.Errorf(apperr.CodeConsentOutOfWindow,
				"the renewal can be at %s, which is under 7 days off, so it keeps its price of %d won; send a higher one after that renewal", inKorea(later(start, now)), announced.Amount)
		}
	}
	return nil
}

// startPlanChange turns the scheduled change into a phase, if the change applies to that period.
func (s *Subscription) startPlanChange(period int) {
	if c := s.PlanChange; c != nil && period >= c.From {
		s.PlanChange = nil
		s.switchPlan(period, c.Plan)
	}
}
