package console

import (
	"context"
	"slices"

	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

// moneyIsSafe lists the situations in which no buyer is owed money, and no movement of money is unknown. Any other
// situation counts as money at stake, so that a new situation is never played down by mistake.
var moneyIsSafe = []record.Situation{
	payment.SituationNothingAtStake, billing.SituationEventRetried, record.Situation(record.CaseUndeliveredEvent),
	record.Situation(payment.CaseForeignPayment), record.Situation(payment.CaseShortRefund), record.Situation(payment.CaseTaxFreeMismatch),
	record.Situation(payment.CaseCardAccount), record.Situation(payment.CaseKeyNotDeleted), record.Situation(payment.CaseMissedPeriods),
	record.Situation(billing.CaseRiseLapsed), record.Situation(payment.CaseEscrowUndelivered), payment.SituationGatewayReceiptTooLarge,
	record.Situation(payment.CaseReceiptUnknown), record.Situation(payment.CaseReceiptFailed),
	record.Situation(payment.CaseReceiptTooLarge), record.Situation(payment.CaseReceiptTooSmall),
}

// AtStake reports whether the case is about money that is owed, unknown or unexplained.
func (c openCase) AtStake() bool { return !slices.Contains(moneyIsSafe, c.Assessment().Situation) }

// Tone is red only if money is at stake.
func (c openCase) Tone() tone {
	if c.AtStake() {
		return bad
	}
	return plain
}

// openCases puts the cases with money at stake first, and otherwise keeps their order.
func openCases(all []support.OpenCase) []openCase {
	list := caseList{}
	list.add(all)
	return slices.Concat(list.AtStake, list.Others)
}

// casesTone returns the tone of the record's most urgent open case, or "" if no case is open.
func casesTone(r record.Resolvable) tone {
	if open := openCases(support.OpenCasesOf(r)); len(open) > 0 {
		return open[0].Tone()
	}
	return ""
}

// caseList is a stretch of the index of open cases, split by whether money is at stake.
type caseList struct {
	AtStake, Others []openCase
	// Next is the cursor of the records that were not read, or "" if there are none.
	Next string
}

func (list *caseList) add(found []support.OpenCase) {
	for _, each := range found {
		if c := openCase(each); c.AtStake() {
			list.AtStake = append(list.AtStake, c)
		} else {
			list.Others = append(list.Others, c)
		}
	}
}

// mostCasePages bounds the cost of one page view, at 500 records.
const mostCasePages = 10

// readCases reads pages of open cases until it has found enough cases with money at stake. The index is sorted by
// time, so its first page may hold only cases that can wait.
func readCases(span engine.Span, enough int, readPage func(engine.Span) ([]support.OpenCase, string, error)) (list caseList, _ error) {
	span.Limit = pageSize
	for range mostCasePages {
		found, next, err := readPage(span)
		list.add(found)
		list.Next, span.Cursor = next, next
		if err != nil || next == "" || len(list.AtStake) >= enough {
			return list, err
		}
	}
	return list, nil
}

func (c *Console) casePages(ctx context.Context, req *request) func(engine.Span) ([]support.OpenCase, string, error) {
	return func(span engine.Span) ([]support.OpenCase, string, error) {
		return c.Support.OpenCases(ctx, req.by, span)
	}
}

func (c *Console) listCases(ctx context.Context, req *request) (page, error) {
	span, _ := c.spanOf(req) // the page has no dates to enter
	list, err := readCases(span, pageSize, c.casePages(ctx, req))
	return page{template: "cases", Section: "cases", Title: req.t("확인 필요", "Cases"), Data: struct {
		caseList
		NextPage string
	}{list, c.nextPage(req, list.Next)}}, err
}
