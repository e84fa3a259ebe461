package console

import (
	"context"
	"net/http"
	"strings"

	"hanbeon/shared/finance/sales"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

// gatewayState is a gateway's row on the home page.
type gatewayState struct {
	support.GatewayReport
	Badge badge
}

func (c *Console) gatewayStates(ctx context.Context, req *request, summary sales.Summary) (states []gatewayState, _ error) {
	reports, err := c.Support.GatewayReports(ctx, req.by, summary.LastAnswers)
	for _, g := range reports {
		states = append(states, gatewayState{g, req.gatewayBadge(g)})
	}
	return states, err
}

func (l language) gatewayBadge(g support.GatewayReport) badge {
	switch {
	case g.Pause.Active():
		return badge{waiting, l.t("일시 중지", "Paused")}
	case !g.SetUp():
		return badge{plain, l.t("사용 안 함", "Not used")}
	case g.KeysErr != nil:
		return badge{bad, l.t("키를 쓸 수 없음", "Its keys are unusable")}
	default:
		return badge{conditionTones[g.Condition], l.word(g.Condition)}
	}
}

var conditionTones = map[gateway.Condition]tone{
	gateway.ConditionAnswering: good, gateway.ConditionUnsteady: waiting, gateway.ConditionFailing: bad, gateway.ConditionQuiet: plain, gateway.ConditionUnseen: plain,
}

var gatewayWords = map[any]translation{
	gateway.ConditionAnswering: {"정상", "Answering"},
	gateway.ConditionUnsteady:  {"불안정", "Unsteady"},
	gateway.ConditionFailing:   {"호출 실패", "Failing"},
	gateway.ConditionQuiet:     {"최근 호출 없음", "No recent call"},
	gateway.ConditionUnseen:    {"호출 기록 없음", "No call on record"},

	gateway.FailureNoReply:     {"응답 없음", "no reply"},
	gateway.FailureKeysRefused: {"키 거절", "our keys were refused"},
	gateway.FailureThrottled:   {"요청 한도 초과", "too many requests"},
	gateway.FailureError:       {"오류 응답", "an error"},

	payment.ChannelWindow:    {"결제창 결제", "Payments in a window"},
	payment.ChannelSavedCard: {"정기결제·등록 카드 청구", "Renewals and saved cards"},
}

type pauseData struct {
	gatewayState
	// Pausing is false on the page that resumes.
	Pausing bool
	// Lost names the methods that no other gateway takes over. Stops is true if no method would be left at all.
	Lost  string
	Stops bool
}

func (c *Console) pauseGateway(ctx context.Context, req *request) (page, error) {
	return c.changePause(ctx, req, true)
}

func (c *Console) resumeGateway(ctx context.Context, req *request) (page, error) {
	return c.changePause(ctx, req, false)
}

// changePause shows the confirmation page for a GET, and makes the change for a POST.
func (c *Console) changePause(ctx context.Context, req *request, pausing bool) (page, error) {
	name := req.PathValue("gateway")
	if req.Method == http.MethodPost {
		if _, _, err := c.Support.SetPaused(ctx, req.by, support.PauseRequest{Gateway: name, Paused: pausing, Reason: req.PostFormValue("reason")}); err != nil {
			return page{}, err
		}
		return c.redirect("/#gateways")
	}
	summary, err := c.Sales.Recent(ctx, req.by, c.countsLive(ctx))
	if err != nil {
		return page{}, err
	}
	states, err := c.gatewayStates(ctx, req, summary)
	if err != nil {
		return page{}, err
	}
	d := pauseData{Pausing: pausing, Stops: true}
	for _, g := range states {
		if g.Driver.Name() == payment.GatewayName(name) {
			d.gatewayState = g
		} else if !g.Pause.Active() && len(g.Methods) > 0 {
			d.Stops = false
		}
	}
	switch {
	case d.Driver == nil:
		return page{}, errNoPage
	case d.Pause.Active() == pausing:
		return c.redirect("/#gateways")
	}
	var lost []string
	for _, method := range d.SoleFor {
		lost = append(lost, req.chosenMethod(method))
	}
	d.Lost = strings.Join(lost, ", ")
	title := c.gatewayTitle(req.language, d.Driver.Name())
	p := page{template: "pause-gateway", Section: "home", Title: req.t("%s 다시 사용", "Resume %s", title), Data: d, Address: "/gateways/" + name + "/resume"}
	if pausing {
		p.Title, p.Address = req.t("%s 일시 중지", "Pause %s", title), "/gateways/"+name+"/pause"
	}
	return p, nil
}
