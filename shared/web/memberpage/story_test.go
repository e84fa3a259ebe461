package memberpage

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/payments/payment"
)

// story plays a member of a monthly plan of 9,900 won, who is sent to the join on 14 March 2027 at 09:00.
type story struct {
	t   *testing.T
	now clock.Moment
	*billing.Subscription
	pass    billing.Pass
	browser Browser
	cards   map[string]*billing.Card
	paid    []*payment.Order
	// finish ends the open charge.
	finish func(payment.AttemptStatus, payment.Decline)
}

func newStory(t *testing.T) *story {
	t.Helper()
	s := &story{t: t, pass: billing.Pass{Token: "join"}, cards: map[string]*billing.Card{}}
	s.Subscription = billing.NewJoin(billing.Terms{
		Plan:      billing.Plan{Price: billing.Price{Amount: 9900}, Name: "감귤 클럽", Interval: billing.Monthly},
		Reference: "A&B", CustomerID: "member", Product: "club", ReturnURL: "https://shop.example/club",
	}, "sub_1", "join", false, s.at("03-14 09:00").now)
	return s
}

func (s *story) at(when string) *story {
	now, err := time.ParseInLocation("2006-01-02 15:04", "2027-"+when, clock.KST)
	require.NoError(s.t, err)
	s.now = clock.Moment{Timing: clock.DefaultTiming(), Now: now}
	return s
}

func (s *story) trial(days int) *story { s.Join.TrialDays = days; return s }
func (s *story) held() *story          { s.pass.Held = true; return s }

func (s *story) visit() billing.Visit {
	v, err := s.Admit(s.pass, s.now)
	require.NoError(s.t, err)
	return v
}

func (s *story) link() *story {
	s.pass, s.browser = billing.Pass{Token: "link"}, Browser{}
	s.AddLink("link", billing.LinkTerms{ReturnURL: "https://shop.example/account", AllowPause: true}, s.now.Now)
	return s
}

func (s *story) request(action billing.MemberAction) billing.MemberRequest {
	return billing.MemberRequest{Action: action, Stamp: s.visit().Stamp(), Consent: true, Months: 1}
}

func (s *story) act(action billing.MemberAction) *story {
	_, err := s.Act(s.pass, s.request(action), s.now)
	require.NoError(s.t, err)
	s.browser.Did = action
	return s
}

// window opens a card window, and moves to the page that it returns to.
func (s *story) window() *story {
	card := &billing.Card{CheckoutToken: "card", CardState: billing.CardState{
		CardID: "card_" + strconv.Itoa(len(s.cards)+1), CustomerID: "member", Status: billing.CardPending, CreatedAt: s.now.Now, ReturnURL: s.visit().ReturnURL,
	}}
	s.visit().Host(card)
	require.NoError(s.t, s.OpenCardWindow(s.pass, s.request(billing.ActCard), card, s.now))
	s.cards[card.CardID], s.pass = card, billing.Pass{Token: "card", Card: card}
	return s
}

func (s *story) writeCard(change func(*billing.Card)) *story {
	card := s.cards["card_"+strconv.Itoa(len(s.cards))]
	before := card.Clone()
	change(card)
	s.FollowRegistration(before, card, s.now)
	return s
}

func (s *story) enter() *story {
	return s.window().writeCard(func(c *billing.Card) { c.StartIssue(billing.Authorization{AuthKey: "key"}, s.now) })
}

func (s *story) issued(verdict payment.Verdict) *story {
	return s.writeCard(func(c *billing.Card) {
		c.IssueAnswered(billing.Issued{
			Answer: payment.Answer{Verdict: verdict, Reason: apperr.Reason{Message: "정지된 카드입니다."}}, BillingKey: "key",
			Details: payment.Details{Kind: payment.MethodCard, Issuer: "신한", CardNumber: "433012******123" + strconv.Itoa(len(s.cards))},
		}, payment.Keys{}, s.now)
	})
}

func (s *story) card() *story { return s.enter().issued(payment.Found) }

// charging opens the charge that is due.
func (s *story) charging() *story {
	s.FollowCalendar(s.now)
	if s.OrderOf(s.PeriodAt(s.now.Now)) == "" {
		require.NoError(s.t, s.AddOrder(s.NewOrder(payment.NewOrderNo("SHOP", s.now.Now, 0), "", s.now), s.now))
	}
	o := &payment.Order{OrderNo: s.OrderOf(s.Unpaid), Period: s.Unpaid, Name: s.Name, Amount: s.Amount}
	a := &payment.Attempt{PGOrderID: o.OrderNo + "_1", Charge: &payment.Charge{ChargeID: s.NextChargeID(o), CardID: s.CardID, SentAt: s.now.Now}}
	require.NoError(s.t, s.BeginCharge(o, a, s.now))
	s.finish = func(status payment.AttemptStatus, decline payment.Decline) {
		a.Status, a.Charge.Decline, a.Failure = status, decline, &apperr.Reason{Message: "한도를 초과했습니다."}
		s.EndCharge(o, a, s.now)
		if status == payment.AttemptCompleted {
			a.ApprovedAt, a.ReceiptURL = s.now.Now, "https://receipt.example/1"
			o.Attempts, o.Entries = []payment.Attempt{*a}, payment.Ledger{{Kind: payment.EntryCharge, PGOrderID: a.PGOrderID, At: s.now.Now, Amount: o.Amount}}
			s.paid = append([]*payment.Order{o}, s.paid...)
		}
	}
	return s
}

func (s *story) ends(status payment.AttemptStatus, decline payment.Decline) *story {
	s.charging().finish(status, decline)
	return s
}

func (s *story) pays() *story     { return s.ends(payment.AttemptCompleted, "") }
func (s *story) declined() *story { return s.ends(payment.AttemptFailed, payment.DeclineForNow) }
func (s *story) faulted() *story  { return s.ends(payment.AttemptFailed, "") }
func (s *story) member() *story   { return s.card().pays() }
func (s *story) pastDue() *story  { return s.member().at("04-14 09:00").declined() }

func (s *story) view() View {
	return Describe(autopay.Membership{Visit: s.visit(), CardInUse: s.cards[s.CardID], Paid: s.paid}, s.browser, "")
}
