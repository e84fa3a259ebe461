package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
)

func TestConsoleSubscription_SaysWhatHappensNextAndIsFoundByAnyOfItsIDs(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	m := w.member(object{"reference": "가입-1"})
	m.card.declines(lowFunds)
	w.tickAt("04-14 09:00")
	viewer := w.staff(actor.Viewer)
	viewer.get(m.path("")).says("04-15 09:00에 다시 청구합니다", "2회차", "신한", lowFunds)
	viewer.get("/customer?id="+customerID).says("감귤 클럽", "신한")
	viewer.get("/subscriptions?status=PAST_DUE").says("감귤 클럽")
	require.NotContains(t, viewer.get("/subscriptions?status=ACTIVE").text(), "감귤 클럽")
	viewer.get("/search?q=" + strings.ToLower(m.id)).leadsTo("/console" + m.path(""))
	viewer.get("/search?q=" + url.QueryEscape(" 가입-1")).leadsTo("/console" + m.path(""))
	viewer.get("/search?q=" + m.card.CardID).leadsTo("/console/customer")
	viewer.get(m.latest().path("")).says("2회차")
}

func TestConsoleSubscription_ACancelBesideAnOpenChargeIsStoredAndLogged(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	w.injectFault(fakepg.LostRequest, fakepg.OpCharge)
	w.tickAt("04-14 09:00")
	page := w.staff(actor.Support).get(m.path("/cancel")).press("at-once").followed().is(http.StatusOK)
	require.True(t, page.says("해지를 접수했습니다", "청구됐을 수 있습니다", sandbox.AccountOf(actor.Support)).refreshesItself())
	w.tickAt("04-14 09:01")
	w.tickAt("04-14 09:31")
	m.hasStatusAndCharges("ENDED canceled", "03-14")
}
