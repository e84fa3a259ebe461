package memberpage

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/returnpage"
)

// wording is what one story's page must be.
type wording struct {
	play  func(*story)
	state State
	// actions names the buttons in order. Each of says is somewhere on the page, unless it starts with "!".
	actions string
	says    []string
	// polls is true if the page keeps asking.
	polls bool
}

// words returns all the text of a view, with each fact as "label: value".
func words(v View) string {
	lines := []string{v.Title, v.Price, v.Badge, v.Message, v.Consent, v.Home, v.ReturnURL, fmt.Sprint(v.Banner), fmt.Sprint(v.Receipts)}
	for _, f := range append(v.Facts, v.Terms...) {
		lines = append(lines, f.Label+": "+f.Value)
	}
	for _, a := range v.Actions {
		lines = append(lines, a.Label, a.Note, fmt.Sprint(a.Step))
	}
	return strings.Join(lines, "\n")
}

func checkWording(t *testing.T, cases map[string]wording) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStory(t)
			c.play(s)
			v := s.view()
			require.Equal(t, c.state, v.State, words(v))
			var actions []string
			for _, a := range v.Actions {
				actions = append(actions, string(a.Name))
			}
			require.Equal(t, c.actions, strings.Join(actions, " "))
			require.Equal(t, c.polls, !v.Final)
			for _, says := range c.says {
				if never, ok := strings.CutPrefix(says, "!"); ok {
					require.NotContains(t, words(v), never)
				} else {
					require.Contains(t, words(v), says)
				}
			}
		})
	}
}

func says(texts ...string) []string { return texts }

func TestDescribe_TheJoin(t *testing.T) {
	t.Parallel()
	joinAddress := func(s *story) { s.pass = billing.Pass{Token: "join"} }
	checkWording(t, map[string]wording{
		"the terms": {func(*story) {}, StateJoin, "card",
			says("감귤 클럽", "매월 9,900원", "오늘 결제: 9,900원", "다음 결제일: 2027년 4월 14일", "해지: ", "환불: ", "동의합니다", "club?subscriptionId=sub_1&reference=A%26B&result=failed&code=not_joined"), false},
		"the terms of a trial, on the next day": {func(s *story) { s.trial(7).at("03-15 08:00") }, StateJoin, "card",
			says("7일 무료 체험", "오늘 결제: 0원", "첫 결제일: 2027년 3월 22일", "유료 전환"), false},
		"a link to an unfinished join": {func(s *story) { s.link() }, StateJoin, "card", says("동의합니다"), false},
		"the window was closed": {func(s *story) {
			s.window().browser = Browser{Arrival: returnpage.Arrival{Code: "QUIT"}, WindowClosed: true}
		},
			StateJoin, "card", says("!등록되지"), false},
		"the window failed": {func(s *story) {
			s.window().browser = Browser{Arrival: returnpage.Arrival{Code: "X"}, WindowMessage: "본인 인증 실패"}
		},
			StateJoin, "card", says("등록되지 않았습니다", "본인 인증 실패"), false},
		"the window took over an hour":   {func(s *story) { s.window().at("03-14 10:00") }, StateJoin, "card", says("등록 시간이 지났습니다"), false},
		"about to confirm":               {func(s *story) { s.window().browser.Arrival.Authenticated = true }, StateRegistering, "", nil, true},
		"registering, in another tab":    {func(s *story) { joinAddress(s.enter()) }, StateRegistering, "", says("다시 등록하지 말고", "result=pending"), true},
		"the card was refused":           {func(s *story) { joinAddress(s.enter().issued(payment.Refused)) }, StateJoin, "card", says("정지된 카드입니다"), false},
		"registered and not yet charged": {func(s *story) { s.card() }, StateCharging, "", says("다시 가입하지 말고", "!등록되었습니다", "result=pending"), true},
		"declined": {func(s *story) { s.card().declined() }, StateJoinDeclined, "card",
			says("가입되지 않았습니다", "한도를 초과했습니다", "다른 카드로", "!등록되었습니다", "code=payment_failed"), false},
		"held up":                {func(s *story) { s.card().faulted() }, StateJoinHeldUp, "cancel", says("카드 문제는 아니며", "3월 15일 09:00까지", "!한도", "result=pending"), true},
		"given up in a hold-up":  {func(s *story) { s.card().faulted().act(billing.ActCancel) }, StateJoinEnded, "", says("취소되었습니다"), false},
		"joined":                 {func(s *story) { s.member() }, StateJoined, "", says("가입이 완료되었습니다", "첫 결제가 승인", "다음 결제일: 2027년 4월 14일", "신한", "result=joined"), false},
		"a trial has begun":      {func(s *story) { s.trial(7).card() }, StateJoined, "", says("무료 체험이 시작", "2027년 3월 21일", "result=joined"), false},
		"joined, in another tab": {func(s *story) { joinAddress(s.member()) }, StateJoined, "", says("이미 가입되어 있습니다", "!receipt.example"), false},
		"joined and canceled":    {func(s *story) { joinAddress(s.member().link().act(billing.ActCancel)) }, StateJoined, "", says("4월 14일에 구독이 끝납니다"), false},
		"joined two days ago":    {func(s *story) { s.member().at("03-16 09:00") }, StateExpired, "", says("이미 가입을 마친", "!신한", "!9,900", "!감귤"), false},
		"a day has passed":       {func(s *story) { s.at("03-15 09:00") }, StateJoinEnded, "", says("기한이 지났습니다", "result=failed"), false},
		"replaced":               {func(s *story) { _, _ = s.YieldProduct(s.now) }, StateJoinEnded, "", says("새 가입 신청으로"), false},
		"out of windows":         {func(s *story) { s.Join.Cards = 10 }, StateJoin, "", says("더 등록할 수 없습니다", "!동의합니다"), false},
		"on hold past its day":   {func(s *story) { s.held().at("03-15 10:00") }, StateOnHold, "", says("다시 가입하지 말고", "result=pending"), true},
	})
}

func TestDescribe_TheMembersPage(t *testing.T) {
	t.Parallel()
	withRise := func(s *story) *story {
		s.member().at("03-20 09:00").link()
		require.NoError(s.t, s.ChangePrice(billing.PriceRequest{Amount: 12_900, ConsentedAt: s.now.Now}, s.now))
		return s
	}
	paused := func(s *story) *story { return s.member().link().act(billing.ActPause).at("04-20 09:00").link() }
	checkWording(t, map[string]wording{
		"active": {func(s *story) { s.member().at("04-14 09:00").pays().link() }, StateActive, "card pause cancel",
			says("다음 결제일: 2027년 5월 14일", "결제 금액: 9,900원", "신한 433012******1231", "2027년 3월 14일 감귤 클럽 9,900원", "5월 14일 09:00까지 이용", "6월 14일에 다시 시작", "!바로 결제"), false},
		"a scheduled plan": {func(s *story) {
			require.NoError(s.t, s.member().link().ChangePlanAtPeriodEnd(billing.PlanRequest{PriceRequest: billing.PriceRequest{Amount: 4900}, Name: "라이트"}, s.now))
		}, StateActive, "card pause cancel", says("결제 금액: 4,900원", "4월 14일부터\n라이트 · 매월 4,900원"), false},
		"a rise is scheduled": {func(s *story) { withRise(s) }, StateActive, "card pause cancel", says("결제 금액: 12,900원", "30일 안에 시작되지 않으면 취소"), false},
		"a pause has put a rise beyond its consent": {func(s *story) { withRise(s).act(billing.ActPause) }, StatePausePlanned, "resume card cancel",
			says("다음 결제 금액: 9,900원", "!변경 예정"), false},
		"a key error": {func(s *story) { s.pastDue().link().Renewal.Failure.Message = "삭제된 빌링키입니다." }, StatePastDue, "retry card cancel",
			says("사용할 수 없는 카드", "!빌링키"), false},
		"in a trial": {func(s *story) { s.trial(7).card().link() }, StateTrial, "card cancel", says("3월 21일에 무료 체험이 끝나고", "!환불"), false},
		"renewing":   {func(s *story) { s.member().at("04-14 09:00").charging().link() }, StateCharging, "card cancel", says("진행 중인 결제가 승인되면"), true},
		"past due": {func(s *story) { s.pastDue().link() }, StatePastDue, "retry card cancel",
			says("한도를 초과했습니다", "다음 시도: 2027년 4월 15일 09:00", "마지막 시도: 2027년 4월 21일 09:00", "그날 구독이 끝납니다", "새 카드로 9,900원이 바로", "지금 바로 끝나며"), false},
		"a retry is on its way": {func(s *story) { s.pastDue().link().act(billing.ActRetry) }, StateCharging, "card cancel", nil, true},
		"a retry was declined":  {func(s *story) { s.pastDue().link().act(billing.ActRetry).declined() }, StatePastDue, "retry card cancel", says("다시 시도했지만"), false},
		"a retry was paid":      {func(s *story) { s.pastDue().link().act(billing.ActRetry).pays() }, StateActive, "card pause cancel", says("결제가 완료되었습니다"), false},
		"out of retries":        {func(s *story) { s.pastDue().link().Renewal.Retries = 5 }, StatePastDue, "card cancel", says("더 시도할 수 없습니다"), false},
		"a stopped card": {func(s *story) {
			s.member().at("04-14 09:00").ends(payment.AttemptFailed, payment.DeclineForGood).link()
		},
			StateCardLost, "card cancel", says("4월 21일에 구독이 끝납니다", "!다음 결제일"), false},
		"a deleted card":       {func(s *story) { s.member().link().cards["card_1"].Delete(s.now) }, StateCardLost, "card pause cancel", says("삭제되었거나", "!다음 결제일"), false},
		"a reported deletion":  {func(s *story) { s.member().link().cards["card_1"].ReportDeletion(s.now.Now, s.now) }, StateActive, "card pause cancel", says("카드를 바꿔 주세요"), false},
		"held up":              {func(s *story) { s.member().at("04-14 09:00").faulted().link() }, StateHeldUp, "card cancel", says("카드 문제는 아니며", "!한도", "!이용이 제한"), false},
		"held up for a week":   {func(s *story) { s.member().at("04-14 09:00").faulted().at("04-21 09:00").link() }, StateHeldUp, "card cancel", says("이용이 제한됩니다"), false},
		"canceled":             {func(s *story) { s.member().link().act(billing.ActCancel) }, StateCanceled, "resume", says("해지했습니다", "종료일: 2027년 4월 14일 09:00", "지금은 결제되지 않습니다"), false},
		"canceled in a charge": {func(s *story) { s.member().at("04-14 09:00").charging().link().act(billing.ActCancel) }, StateCanceled, "resume", says("결과가 나오면"), true},
		"a pause is planned":   {func(s *story) { s.member().link().act(billing.ActPause) }, StatePausePlanned, "resume card cancel", says("4월 14일까지 이용한 뒤", "5월 14일에 자동으로", "지금은 결제되지 않습니다"), false},
		"paused":               {func(s *story) { paused(s) }, StatePaused, "resume card cancel", says("지금 바로 9,900원이 결제되고", "지금 바로 끝나며", "!새 카드로"), false},
		"resumed":              {func(s *story) { paused(s).act(billing.ActResume).pays() }, StateActive, "card pause cancel", says("다음 결제일: 2027년 5월 20일"), false},
		"an end that is not stored yet": {func(s *story) { s.member().link().act(billing.ActCancel).at("04-14 09:00").link() }, StateEnded, "",
			says("해지되었습니다", "receipt.example"), false},
		"ended by declines": {func(s *story) {
			s.pastDue()
			for _, day := range []string{"15", "17", "19", "21"} {
				s.at("04-" + day + " 09:00").declined()
			}
			s.link()
		}, StateEnded, "", says("한도를 초과했습니다", "종료일: 2027년 4월 21일"), false},
		"a new card is registering": {func(s *story) { s.member().link().enter().link() }, StateActive, "card pause cancel", says("새 카드의 등록을 확인", "******1231"), true},
		"a new card failed":         {func(s *story) { s.member().link().enter().issued(payment.Refused).link() }, StateActive, "card pause cancel", says("새 카드가 등록되지 않았습니다"), false},
		"on hold":                   {func(s *story) { s.member().at("04-20 09:00").link().held() }, StateOnHold, "cancel", says("점검", "!다음 결제일"), false},
		"canceled on hold":          {func(s *story) { s.member().at("04-20 09:00").link().held().act(billing.ActCancel) }, StateOnHold, "", says("해지가 접수"), false},
		"a stale page":              {func(s *story) { s.member().link().browser = Browser{Did: billing.ActResume, Refused: true} }, StateActive, "card pause cancel", says("처리하지 않았습니다", "!계속 이용합니다"), false},
		"an expired link":           {func(s *story) { s.member().link().at("03-14 10:00") }, StateExpired, "", says("다시 열어", "account?subscriptionId=sub_1", "!신한", "!감귤", "!receipt"), false},
	})
}

func TestDescribe_AMembersNewCard(t *testing.T) {
	t.Parallel()
	checkWording(t, map[string]wording{
		"registering":     {func(s *story) { s.member().link().enter() }, StateRegistering, "", nil, true},
		"nothing is owed": {func(s *story) { s.member().link().card() }, StateCardChanged, "", says("다음 결제부터", "******1232", "구독 관리로"), false},
		"being charged":   {func(s *story) { s.pastDue().link().card() }, StateCharging, "", says("!바꿨습니다"), true},
		"paid":            {func(s *story) { s.pastDue().link().card().pays() }, StateCardChanged, "", says("이 카드로 9,900원이 결제되었습니다"), false},
		"declined":        {func(s *story) { s.pastDue().link().card().declined() }, StateCardDeclined, "", says("한도를 초과했습니다", "마지막 시도", "!바꿨습니다"), false},
		"declined after the link expired": {func(s *story) { s.pastDue().link().card().declined().at("04-14 10:30") }, StateCardDeclined, "",
			says("다시 열어", "!구독 관리로"), false},
		"refused": {func(s *story) { s.member().link().enter().issued(payment.Refused) }, StateCardFailed, "", says("정지된 카드입니다", "******1231"), false},
		"a window that was used twice": {func(s *story) { s.member().link().card().browser.Arrival.Code = "idempotency_mismatch" }, StateCardFailed, "",
			says("방금 입력한 카드는 등록되지 않았습니다"), false},
		"the subscription ended meanwhile": {func(s *story) { s.member().link().enter().StoreCancel(billing.Now, s.now); s.issued(payment.Found) }, StateCardFailed, "",
			says("사용되지 않습니다", "해지되었습니다"), false},
	})
}

func TestDescribe_LeavesByItselfOnlyAfterJoining(t *testing.T) {
	t.Parallel()
	require.Equal(t, returnpage.LeaveAfterReading, newStory(t).member().view().Leave)
	require.Equal(t, returnpage.Stay, newStory(t).card().declined().view().Leave)
	require.Equal(t, returnpage.Stay, newStory(t).member().link().view().Leave)
}

func TestPages_OnlyTheWindowMayLoadAGatewaysScript(t *testing.T) {
	t.Parallel()
	_, strict, err := Page{}.document().Render()
	require.NoError(t, err)
	require.NotContains(t, strict, "https:")
	_, loose, err := Window{Window: new(gateway.CardWindow)}.document().Render()
	require.NoError(t, err)
	require.Contains(t, loose, "'strict-dynamic'")
}
