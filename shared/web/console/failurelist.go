package console

import (
	"context"
	"net/http"

	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

type failuresData struct {
	support.FailureFilter
	listState
	// Incomplete is set while the list may lack older records.
	Incomplete *notice
	Rows       []failureRow
}

type failureRow struct {
	support.Failure
	MethodTitle string
	// Money is nil unless the attempt took money, or may have.
	Money *badge
}

// moneyOfFailure keeps "failed" from being read as "never charged".
func (l language) moneyOfFailure(f support.Failure) *badge {
	switch r := f.Order.Reversal(f.Attempt); {
	case r != nil && r.Owed > 0:
		return &badge{bad, l.t("돌려줄 돈 %s", "%s to return", l.won(r.Owed))}
	case f.Status == payment.AttemptAbandoned:
		return &badge{waiting, l.t("청구됐을 수 있음", "May have been charged")}
	case r != nil && r.Amount > 0:
		return &badge{plain, l.t("청구 뒤 돌려줌", "Charged and returned")}
	default:
		return nil
	}
}

var englishMethods = map[payment.Method]string{
	payment.PayByCard: "Card", payment.PayByKakaoPay: "Kakao Pay", payment.PayByNaverPay: "Naver Pay", payment.PayByTossPay: "Toss Pay",
	payment.PayByPayco: "Payco", payment.PayBySamsungPay: "Samsung Pay", payment.PayByApplePay: "Apple Pay", payment.PayByEasyPay: "Easy pay",
	payment.PayByTransfer: "Bank transfer", payment.PayByVirtualAccount: "Virtual account", payment.PayByPhone: "Phone bill",
}

// chosenMethod names a result of [payment.Attempt.ChosenMethod].
func (l language) chosenMethod(method payment.Method) string {
	if method == payment.MethodUnknown {
		return l.t("수단 모름", "Method unknown")
	}
	return l.pick(method.Korean(), englishMethods[method])
}

func attemptFilterOf(req *request) support.AttemptFilter {
	return support.AttemptFilter{Gateway: payment.GatewayName(req.query("gateway")), Method: payment.Method(req.query("method")), Channel: payment.Channel(req.query("channel"))}
}

func failureFilterOf(req *request) support.FailureFilter {
	return support.FailureFilter{AttemptFilter: attemptFilterOf(req), Code: typed.Plain(req.query("reason"))}
}

func (c *Console) readFailures(ctx context.Context, req *request, span engine.Span) (rows []failureRow, next string, _ error) {
	found, next, err := c.Support.Failures(ctx, req.by, failureFilterOf(req), span)
	live := c.countsLive(ctx)
	for _, f := range found {
		if f.Livemode == live {
			rows = append(rows, failureRow{f, req.chosenMethod(f.ChosenMethod()), req.moneyOfFailure(f)})
		}
	}
	return rows, next, err
}

func (c *Console) listFailures(ctx context.Context, req *request) (page, error) {
	state, span := c.openList(req)
	d := &failuresData{FailureFilter: failureFilterOf(req), listState: state}
	p := page{template: "failures", Section: "failures", Title: req.t("결제 실패", "Failed payments"), Data: d}
	if d.Notice != nil {
		p.status = http.StatusBadRequest
		return p, nil
	}
	if d.FailureFilter != (support.FailureFilter{}) {
		span.Limit = filteredPageSize
	}
	rows, next, err := c.readFailures(ctx, req, span)
	if err != nil {
		return p, err
	}
	d.Rows = rows
	d.setNext(c.nextPage(req, next))
	d.Incomplete, err = c.backfillNotice(ctx, req)
	return p, err
}
