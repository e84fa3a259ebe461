package memberpage

import (
	"math"
	"net/url"

	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/gateway"
	"hanbeon/shared/web/pagekit"
	"hanbeon/shared/web/returnpage"
)

// State names what a view is about. The page has it as data-state.
type State string

// The states of a join.
const (
	StateJoin         State = "join"
	StateJoinDeclined State = "join_declined"
	StateJoinHeldUp   State = "join_held_up"
	StateJoinEnded    State = "join_ended"
	StateJoined       State = "joined"
)

// The states of the page that a member's card window returns to.
const (
	StateCardChanged  State = "card_changed"
	StateCardDeclined State = "card_declined"
	StateCardFailed   State = "card_failed"
)

// The states of the member's page. The last four also occur on the other pages.
const (
	StateActive       State = "active"
	StateTrial        State = "trial"
	StatePastDue      State = "past_due"
	StateCardLost     State = "card_lost"
	StateCanceled     State = "canceled"
	StatePausePlanned State = "pause_planned"
	StatePaused       State = "paused"
	StateHeldUp       State = "held_up"
	StateEnded        State = "ended"
	StateRegistering  State = "registering"
	StateCharging     State = "charging"
	StateOnHold       State = "on_hold"
	StateExpired      State = "expired"
)

// Tone selects the colour and the icon of a view or a banner.
type Tone string

// The tones.
const (
	ToneDone    Tone = "done"
	TonePending Tone = "pending"
	ToneFailed  Tone = "failed"
	ToneNeutral Tone = "neutral"
)

// View is what a page shows. Its texts are in Korean.
type View struct {
	State State `json:"state"`
	Tone  Tone  `json:"tone"`
	// Shop is the shop's name, or else the host of the returnUrl. Test is true if no real money is charged.
	Shop string `json:"shop,omitempty"`
	Test bool   `json:"test,omitempty"`
	// Banner is news that stands above everything else, such as the outcome of an action.
	Banner *Banner `json:"banner,omitempty"`
	// Price and Badge are set if Title is the plan's name. A view with no Price is a notice, as on the return page.
	Title   string         `json:"title"`
	Price   string         `json:"price,omitempty"`
	Badge   string         `json:"badge,omitempty"`
	Message string         `json:"message"`
	Facts   []pagekit.Fact `json:"facts,omitempty"`
	// Terms are what a joining member accepts, by ticking the box that is labelled Consent.
	Terms   []pagekit.Fact `json:"terms,omitempty"`
	Consent string         `json:"consent,omitempty"`

	Actions []Action `json:"actions,omitempty"`
	// Stamp must be sent with an action. See [billing.Visit.Stamp].
	Stamp    string    `json:"stamp,omitempty"`
	Receipts []Receipt `json:"receipts,omitempty"`
	HasOlder bool      `json:"hasOlder,omitempty"`

	// Final, Leave and ReturnURL are as in [returnpage.Notice].
	Final     bool             `json:"final"`
	Leave     returnpage.Leave `json:"leave"`
	ReturnURL string           `json:"returnUrl,omitempty"`
	// Home labels the way back to the member's page, while the link that led to the card window is valid. If the member
	// has only closed that window, GoHome is true.
	Home   string `json:"home,omitempty"`
	GoHome bool   `json:"goHome,omitempty"`
	// Refused is true if the member's latest action was not carried out.
	Refused bool `json:"refused,omitempty"`
}

// Banner is a short message at the top of a page.
type Banner struct {
	Tone Tone   `json:"tone"`
	Text string `json:"text"`
}

// Action is a button.
type Action struct {
	Name    billing.MemberAction `json:"name"`
	Label   string               `json:"label"`
	Primary bool                 `json:"primary,omitempty"`
	// Note stands under the button.
	Note string `json:"note,omitempty"`
	// Step, if set, shows what the action will do before it is sent.
	Step *Step `json:"step,omitempty"`
}

// Step is the one screen between an action's button and the action.
type Step struct {
	Title   string `json:"title"`
	Message string `json:"message"`
	Label   string `json:"label"`
	// Choices are the lengths of a pause.
	Choices []Choice `json:"choices,omitempty"`
}

// Choice is one length of a pause.
type Choice struct {
	Months int    `json:"months"`
	Label  string `json:"label"`
	Note   string `json:"note"`
}

// Browser is what only the member's browser knows.
type Browser struct {
	// Arrival is how the member came back from the card window. WindowMessage is the window's reason for a failure, and
	// WindowClosed is true if the member pressed 취소 there.
	Arrival       returnpage.Arrival
	WindowMessage string
	WindowClosed  bool
	// Did is the member's latest action on this page. Refused is true if that action was not carried out.
	Did     billing.MemberAction
	Refused bool
	// Receipts is how many receipts the member wants to see.
	Receipts int
}

// firstReceipts is how many receipts the page shows until the member asks for the older ones.
const firstReceipts = 6

// BrowserOf reads the query of a request for a view.
func BrowserOf(query url.Values, driver gateway.Driver) Browser {
	b := Browser{
		Arrival: returnpage.ArrivalOf(query), WindowMessage: text.Truncate(query.Get("message"), returnpage.MaxWindowMessage),
		Did: billing.MemberAction(query.Get("did")), Refused: query.Get("refused") == "true", Receipts: firstReceipts,
	}
	if query.Get("older") == "true" {
		b.Receipts = math.MaxInt // a subscription keeps a limited number of periods
	}
	b.WindowClosed = driver.BuyerCanceled(b.Arrival.Code)
	return b
}

// Describe decides what a page says. It is based on the present state, so a reload or a second tab says the same.
func Describe(m autopay.Membership, b Browser, shopName string) View {
	var v View
	switch {
	case m.Expired:
		v = expiredView(m)
	case m.IsJoin():
		v = joinView(m, b)
	case m.Entrance == billing.ByCard:
		v = cardView(m, b)
	default:
		v = memberView(m, b)
	}
	if b.Refused {
		v.Refused = true
		v.Banner = &Banner{ToneFailed, "그사이 구독 상태가 바뀌어 요청을 처리하지 않았습니다. 아래 내용을 다시 확인해 주세요."}
		if m.Expired {
			v.Banner.Text = "주소가 만료되어 요청을 처리하지 않았습니다."
		}
	}
	if len(v.Actions) > 0 {
		v.Stamp = m.Stamp()
	}
	if v.Leave == "" {
		v.Leave = returnpage.Stay
	}
	v.Shop, v.Test, v.ReturnURL = pagekit.ShopLabel(shopName, m.ReturnURL), !m.Livemode, returnURL(m)
	return v
}

func returnURL(m autopay.Membership) string {
	parameters := []string{"subscriptionId", m.SubscriptionID, "reference", m.Reference}
	if m.IsJoin() {
		result, code := joinResult(m)
		parameters = append(parameters, "result", result, "code", code)
	}
	return pagekit.ReturnURL(m.ReturnURL, parameters...)
}

// notice returns a view that is only a message. The page goes on polling if the tone is pending.
func notice(state State, tone Tone, title string, lines ...string) View {
	return View{State: state, Tone: tone, Title: title, Message: paragraph(lines...), Final: tone != TonePending}
}

func expiredView(m autopay.Membership) View {
	if m.Entrance == billing.ByJoin {
		title := "만료된 가입 주소입니다"
		if !m.Joining() {
			title = "이미 가입을 마친 주소입니다"
		}
		return notice(StateExpired, ToneNeutral, title, "구독 상태는 상점에서 확인해 주세요.")
	}
	return notice(StateExpired, ToneNeutral, "만료된 주소입니다", "개인정보를 보호하기 위해 이 주소는 잠시 동안만 열립니다.", reopen)
}
