package fakekakaopay

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// The codes that Kakao Pay or its integrators have published. After a colon comes extras.method_result_code.
const (
	codeBadRequest     = "-400"
	codeBadKey         = "-401"
	codeBadURL         = "-404"
	codeQuotaSpent     = "-429"
	codeInternal       = "-500"
	codeMaintenance    = "-503"
	codeAlreadyPaid    = "-702"
	codeBadCID         = "-731"
	codeApprovalFailed = "-780"
	codeUserLocked     = "-780:USER_LOCKED"
	codeBankUnknown    = "-780:BANK_FIRM_UNKNOWN"
	codeCancelFailed   = "-781"
	codeNoOriginal     = "-781:6666"
	codeDuplicate      = "-785"
)

// codeDeclined has a made-up method_result_code, since no list of declines is public.
const codeDeclined = "-780:CARD_DECLINED"

// refusal is a refusal whose code is not public. Its own code is made up, so an adapter cannot know it. The
// general code is the answer under [OtherCodes].
type refusal struct{ own, general string }

var (
	unknownTID       = refusal{"-721", codeBadRequest}
	notAuthenticated = refusal{"-701", codeApprovalFailed}
	badToken         = refusal{"-705", codeApprovalFailed}
	mismatch         = refusal{"-703", codeBadRequest}
	ended            = refusal{"-708", codeApprovalFailed}
	orderPaid        = refusal{"-709", codeDuplicate}
	overBalance      = refusal{"-710", codeCancelFailed}
	otherBalance     = refusal{"-711", codeCancelFailed}
	nothingLeft      = refusal{"-712", codeDuplicate}
	notApproved      = refusal{"-713", codeNoOriginal}
	pastDeadline     = refusal{"-714", codeCancelFailed}
)

func (r refusal) reply(g *fakepg.Gateway) fakepg.Reply {
	if g.Has(OtherCodes) {
		return fail(r.general)
	}
	return fail(r.own)
}

// Codes implements [fakepg.Protocol].
func (Protocol) Codes() fakepg.Codes {
	return fakepg.Codes{Declined: codeDeclined, Unclear: codeInternal, Refused: codeCancelFailed, BadKeys: codeBadKey, Throttled: codeQuotaSpent}
}

var methodMessages = map[string]string{
	codeDeclined:    "카드사에서 승인을 거절했습니다.",
	codeUserLocked:  "같은 사용자의 다른 거래를 처리하고 있습니다.",
	codeBankUnknown: "은행의 처리 결과를 확인하지 못했습니다.",
	codeNoOriginal:  "취소할 거래가 없습니다.",
}

// Error implements [fakepg.Protocol]. The code is an error_code, a method_result_code of a failed approval, or
// both with a colon between them: "-500", "USER_LOCKED" or "-781:6666".
func (Protocol) Error(code string, status int) fakepg.Reply {
	head, methodCode, _ := strings.Cut(code, ":")
	number, err := strconv.Atoi(head)
	if err != nil || number >= 0 {
		return Protocol{}.Error(codeApprovalFailed+":"+code, status)
	}
	usual := http.StatusBadRequest
	if -number >= http.StatusBadRequest && -number < 600 {
		usual = -number // the codes that all of Kakao Pay's APIs share are HTTP statuses
	}
	body := object{"error_code": number, "error_message": "the simulated gateway could not process the request"}
	if methodCode != "" {
		message := cmp.Or(methodMessages[code], "모의 결제사가 요청을 처리하지 못했습니다.")
		body["extras"] = object{"method_result_code": methodCode, "method_result_message": message}
	}
	return fakepg.JSON(cmp.Or(status, usual), body)
}

func fail(code string) fakepg.Reply { return Protocol{}.Error(code, 0) }

// isUnclear reports whether an approval that failed with the code may still be running.
func isUnclear(code string) bool {
	return code == codeInternal || code == codeMaintenance || code == codeBankUnknown || codeApprovalFailed+":"+code == codeBankUnknown
}
