package console

import (
	"context"
	"net/http"
	"strings"

	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

// gatewayState is a gateway's row on the home page.
type gatewayState struct {
	support.GatewayState
	Tone  tone
	State string
}

// gatewayStateOf words a gateway's status, which comes from the results of recent calls.
func gatewayStateOf(l language, g support.GatewayState) gatewayState {
	switch {
	case g.Pause.Active():
		return gatewayState{g, waiting, l.t("일시 중지", "Paused")}
	case !g.SetUp():
		return gatewayState{g, plain, l.t("사용 안 함", "Not used")}
	case g.KeysErr != nil:
		return gatewayState{g, bad, l.t("키를 쓸 수 없음", "Its keys are unusable")}
	case !g.Answering:
		return gatewayState{g, bad, l.t("응답 없음 또는 키 거절", "Silent, or refusing our keys")}
	default:
		return gatewayState{g, good, l.t("정상", "Answering")}
	}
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
	states, err := c.Support.GatewayStates(ctx, req.by)
	if err != nil {
		return page{}, err
	}
	d := pauseData{Pausing: pausing, Stops: true}
	for _, g := range states {
		if g.Driver.Name() == payment.GatewayName(name) {
			d.gatewayState = gatewayStateOf(req.language, g)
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
		lost = append(lost, req.t(method.Korean(), string(method)))
	}
	d.Lost = strings.Join(lost, ", ")
	title := c.gatewayTitle(req.language, d.Driver.Name())
	p := page{template: "pause-gateway", Section: "home", Title: req.t("%s 다시 사용", "Resume %s", title), Data: d, Address: "/gateways/" + name + "/resume"}
	if pausing {
		p.Title, p.Address = req.t("%s 일시 중지", "Pause %s", title), "/gateways/"+name+"/pause"
	}
	return p, nil
}
