package console

import (
	"cmp"
	"context"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/xlsx"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/support/approval"
)

// exporters has the export of each list, by the route of the list's page.
func (c *Console) exporters() map[string]exporter {
	return map[string]exporter{
		"/orders":        {orderColumns, c.exportOrders},
		"/sales":         {orderColumns, outcomeList{c, support.OutcomePaid}.exportRows},
		"/left":          {orderColumns, outcomeList{c, support.OutcomeLeft}.exportRows},
		"/customer":      {orderColumns, c.exportCustomer},
		"/search":        {orderColumns, c.exportSearch},
		"/refunds":       {refundColumns, c.exportRefunds},
		"/failures":      {failureColumns, c.exportFailures},
		"/subscriptions": {subscriptionColumns, c.exportSubscriptions},
		"/cases":         {caseColumns, c.exportCases},
		"/log":           {logColumns, c.exportLog},
		"/approvals":     {approvalColumns, c.exportApprovals},
		"/audits":        {auditColumns, c.exportAudits},
		"/audits/{day}":  {differenceColumns, c.exportDifferences},

		"/missing-receipts": {missingReceiptColumns, c.exportMissingReceipts},
	}
}

// The widths of columns.
const (
	narrowColumn = 13
	usualColumn  = 20
	wideColumn   = 30
)

func (l language) column(ko, en string, width int) xlsx.Column {
	return xlsx.Column{Heading: l.t(ko, en), Width: width}
}

func rowsOf[T any](items []T, row func(T) xlsx.Row) (rows []xlsx.Row) {
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return rows
}

// withOrderColumns appends the columns that say which order a row is about. withOrder appends their values.
func (l language) withOrderColumns(columns ...xlsx.Column) []xlsx.Column {
	return append(columns,
		l.column("주문번호", "Order number", wideColumn), l.column("쇼핑몰 주문번호", "Reference", usualColumn), l.column("주문명", "Order name", wideColumn),
		l.column("주문 금액", "Order amount", narrowColumn), l.column("주문 상태", "Order status", narrowColumn), l.column("고객 ID", "Customer", usualColumn),
		l.column("구매자", "Buyer", narrowColumn), l.column("전화번호", "Phone", usualColumn), l.column("이메일", "E-mail", usualColumn))
}

func (l language) withOrder(o *payment.Order, values ...any) xlsx.Row {
	buyer := cmp.Or(o.Buyer, &payment.Buyer{}).Masked
	return append(values, o.OrderNo, o.Reference, o.Name, o.Amount, l.orderBadge(o).Text, o.CustomerID, buyer.Name, buyer.Phone, buyer.Email)
}

func orderColumns(l language) []xlsx.Column {
	return append(l.withOrderColumns(l.column("주문 시각", "Created", usualColumn)),
		l.column("결제 시각", "Paid", usualColumn), l.column("환불된 금액", "Refunded", narrowColumn), l.column("PG사", "Gateway", narrowColumn),
		l.column("결제 수단", "Method", narrowColumn), l.column("승인번호", "Approval number", narrowColumn), l.column("실패 사유", "Why it failed", wideColumn))
}

func (c *Console) orderRows(l language, found []*payment.Order) []xlsx.Row {
	return rowsOf(found, func(o *payment.Order) xlsx.Row {
		var gateway, method, approval, failure string
		if a := o.ActiveAttempt(); a != nil {
			gateway, method = c.gatewayTitle(l, a.Gateway), a.Method
			if a.Details != nil {
				method, approval = l.word(a.Details.Kind), a.Details.ApprovalNumber
			}
		} else if a := o.LastFailure(); a != nil {
			gateway, method, failure = c.gatewayTitle(l, a.Gateway), l.chosenMethod(a.ChosenMethod()), gatewayReason(new(a.FailureReason()))
		}
		return append(l.withOrder(o, o.CreatedAt), o.PaidAt(), o.Refunded(), gateway, method, approval, failure)
	})
}

func (c *Console) exportOrders(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	d := readOrderFilter(req)
	if d.Notice != nil {
		return nil, "", exportRefusal{d.Notice}
	}
	found, err := c.Support.ListOrders(ctx, req.by, d.OrderFilter, span)
	return c.orderRows(req.language, found.Orders), found.Next, err
}

func (c *Console) exportCustomer(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	found, err := c.Support.ByCustomer(ctx, req.by, req.query("id"), span)
	return c.orderRows(req.language, found.Orders), found.Next, err
}

// exportSearch refuses a search that has more matches than it returns. Their full lists have exports of their own.
func (c *Console) exportSearch(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	if req.searchText() == "" {
		return nil, "", exportRefusal{req.staleLink()}
	}
	found, err := c.Support.Find(ctx, req.by, req.searchText(), span)
	if err == nil && len(found.More) > 0 {
		err = exportRefusal{&notice{Tone: bad, Text: req.t("검색 결과가 화면보다 많습니다. 검색 결과 아래의 ‘모두 보기’를 연 뒤 내려받으세요.",
			"The search has more results than it shows. Open “Show all” under the results, and export that list.")}}
	}
	var matched []*payment.Order
	for _, m := range found.Matches {
		matched = append(matched, m.Order)
	}
	return c.orderRows(req.language, matched), "", err
}

// refuseIfIncomplete keeps a list from being exported while it lacks records.
func (c *Console) refuseIfIncomplete(ctx context.Context, req *request) error {
	incomplete, err := c.backfillNotice(ctx, req)
	if incomplete != nil {
		return exportRefusal{incomplete}
	}
	return err
}

func refundColumns(l language) []xlsx.Column {
	return l.withOrderColumns(
		l.column("환불 시각", "Refunded at", usualColumn), l.column("환불 금액", "Refund", narrowColumn), l.column("합계에서 제외", "Not counted", narrowColumn),
		l.column("환불 상태", "Refund status", narrowColumn), l.column("경로", "Through", usualColumn), l.column("사유", "Reason", wideColumn),
		l.column("처리자", "By", usualColumn), l.column("환불 ID", "Refund id", usualColumn))
}

func (c *Console) exportRefunds(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	found, next, err := c.readRefunds(ctx, req, span)
	return rowsOf(found, func(r refundRow) xlsx.Row {
		return req.withOrder(r.Order, r.At, r.Paid(), r.Amount-r.Paid(), r.Badge.Text, r.Through, r.Reason, r.Operator, r.RefundID)
	}), next, cmp.Or(err, c.refuseIfIncomplete(ctx, req))
}

func failureColumns(l language) []xlsx.Column {
	return l.withOrderColumns(
		l.column("시도 시각", "Tried at", usualColumn), l.column("PG사", "Gateway", narrowColumn), l.column("결제 수단", "Method", narrowColumn),
		l.column("사유 코드", "Code", wideColumn), l.column("사유", "Reason", wideColumn), l.column("청구 여부", "Money taken", usualColumn))
}

func (c *Console) exportFailures(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	found, next, err := c.readFailures(ctx, req, span)
	return rowsOf(found, func(f failureRow) xlsx.Row {
		why := f.FailureReason()
		return req.withOrder(f.Order, f.At, c.gatewayTitle(req.language, f.Gateway), f.MethodTitle, why.Code, why.Message, cmp.Or(f.Money, &badge{}).Text)
	}), next, cmp.Or(err, c.refuseIfIncomplete(ctx, req))
}

func subscriptionColumns(l language) []xlsx.Column {
	return []xlsx.Column{
		l.column("가입 시각", "Created", usualColumn), l.column("정기결제 ID", "Subscription", wideColumn), l.column("쇼핑몰 번호", "Reference", usualColumn),
		l.column("이름", "Name", wideColumn), l.column("상품", "Product", usualColumn), l.column("금액", "Amount", narrowColumn),
		l.column("주기", "Interval", narrowColumn), l.column("상태", "Status", narrowColumn), l.column("고객 ID", "Customer", usualColumn),
		l.column("다음 청구", "Next charge", usualColumn), l.column("종료 예정", "Ends", usualColumn),
	}
}

func (c *Console) exportSubscriptions(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	found, next, err := c.Billing.ListSubscriptions(ctx, req.by, autopay.SubscriptionFilter{Status: billing.Status(req.query("status"))}, span)
	return rowsOf(found, func(s *billing.Subscription) xlsx.Row {
		status := req.word(s.Status())
		if s.IsSuspended() {
			status = req.t("이용 중지", "Suspended")
		}
		return xlsx.Row{s.CreatedAt, s.SubscriptionID, s.Reference, s.Name, s.Product, s.Amount, req.word(s.Interval), status, s.CustomerID, s.NextChargeAt(), s.EndsAt()}
	}), next, err
}

func caseColumns(l language) []xlsx.Column {
	return []xlsx.Column{
		l.column("열린 시각", "Opened", usualColumn), l.column("내용", "Case", wideColumn), l.column("대상", "About", wideColumn),
		l.column("돈이 걸린 건", "Money at stake", narrowColumn), l.column("돌려줄 돈", "Owed", narrowColumn), l.column("할 일", "Advice", wideColumn),
	}
}

func (c *Console) exportCases(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	found, next, err := c.Support.OpenCases(ctx, req.by, span)
	return rowsOf(found, func(each support.OpenCase) xlsx.Row {
		open, atStake := openCase(each), req.t("아니요", "No")
		if open.AtStake() {
			atStake = req.t("예", "Yes")
		}
		return xlsx.Row{open.OpenedAt, req.caseTitle(open), open.Record.ID(), atStake, open.Assessment().Owed, req.advice(open.Assessment().Situation)}
	}), next, err
}

func missingReceiptColumns(l language) []xlsx.Column {
	return l.withOrderColumns(l.column("결제 시각", "Paid", usualColumn), l.column("발급 기한", "Deadline", usualColumn))
}

func (c *Console) exportMissingReceipts(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	var list missingReceipts
	span.From, span.To = time.Time{}, time.Time{} // the page has no dates to enter
	next, err := c.addMissingReceipts(ctx, req, &list, span, req.query("overdue") != "", c.Host.Now())
	return rowsOf(list.Sales, func(m missingReceipt) xlsx.Row { return req.withOrder(m.Order, m.Order.PaidAt(), m.Due.At) }), next, err
}

func logColumns(l language) []xlsx.Column {
	return []xlsx.Column{
		l.column("시각", "When", usualColumn), l.column("누가", "Who", wideColumn), l.column("무엇을", "What", usualColumn),
		l.column("대상", "To", wideColumn), l.column("내용", "Detail", wideColumn), l.column("결과", "Outcome", usualColumn),
	}
}

func (c *Console) exportLog(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	actions, next, err := c.Staff.Actions(ctx, req.by, span)
	if err != nil {
		return nil, "", err
	}
	outcomes, err := c.readOutcomes(ctx, actions)
	return rowsOf(actions, func(a actor.Action) xlsx.Row {
		return xlsx.Row{a.At, a.By, req.word(a.Kind), a.Subject, req.detailOf(a), cmp.Or(outcomes.of(req.language, a), &badge{}).Text}
	}), next, err
}

func approvalColumns(l language) []xlsx.Column {
	return []xlsx.Column{
		l.column("요청 시각", "Requested", usualColumn), l.column("요청자", "Requested by", wideColumn), l.column("주문번호", "Order number", wideColumn),
		l.column("종류", "Kind", usualColumn), l.column("금액", "Amount", narrowColumn), l.column("사유", "Reason", wideColumn),
		l.column("상태", "Status", narrowColumn), l.column("결정한 사람", "Decided by", wideColumn),
	}
}

// exportApprovals has what the page has: the requests that wait, and then those that have recently closed.
func (c *Console) exportApprovals(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	found, next, err := c.Approvals.ListPending(ctx, req.by, engine.Span{Cursor: span.Cursor, Limit: span.Limit})
	if err == nil && next == "" {
		var closed []*approval.Request
		closed, err = c.Approvals.ListClosed(ctx, req.by, closedShown)
		found = append(found, closed...)
	}
	return rowsOf(found, func(r *approval.Request) xlsx.Row {
		return xlsx.Row{r.RequestedAt, r.RequestedBy, r.OrderNo, req.requestKind(r), r.Terms.Amount, r.Terms.Reason, req.requestBadge(r).Text, r.DecidedBy}
	}), next, err
}

func auditColumns(l language) []xlsx.Column {
	return []xlsx.Column{
		l.column("날짜", "Day", narrowColumn), l.column("그 날의 결과", "The day's result", narrowColumn), l.column("PG사", "Gateway", narrowColumn),
		l.column("일치한 거래", "Matched", narrowColumn), l.column("차이", "Differences", narrowColumn),
		l.column("읽지 못한 이유", "Why a part was not read", wideColumn), l.column("비교한 시각", "Compared at", usualColumn),
	}
}

func (c *Console) exportAudits(ctx context.Context, req *request, _ engine.Span) (rows []xlsx.Row, _ string, _ error) {
	results, err := c.Auditor.Latest(ctx, req.by, auditDaysListed)
	for _, r := range results {
		rows = append(rows, rowsOf(r.Gateways, func(g audit.Summary) xlsx.Row {
			return xlsx.Row{r.Day, req.word(r.Status), c.gatewayTitle(req.language, g.Gateway), g.Matched, g.Differences, g.Error, r.StartedAt}
		})...)
	}
	return rows, "", err
}

func differenceColumns(l language) []xlsx.Column {
	return []xlsx.Column{
		l.column("시각", "Time", usualColumn), l.column("구분", "Kind", usualColumn), l.column("PG사", "Gateway", narrowColumn),
		l.column("PG사 주문번호", "The gateway's order id", wideColumn), l.column("주문명", "Order name", wideColumn),
		l.column("우리 기록", "Our record", narrowColumn), l.column("PG사 기록", "The gateway's record", narrowColumn),
	}
}

func (c *Console) exportDifferences(ctx context.Context, req *request, span engine.Span) ([]xlsx.Row, string, error) {
	report, _, err := c.Auditor.Stored(ctx, req.by, req.PathValue("day"), span.Cursor)
	return rowsOf(report.Differences, func(d audit.Difference) xlsx.Row {
		return xlsx.Row{d.At, req.word(d.Kind), c.gatewayTitle(req.language, d.Gateway), d.PGOrderID, d.OrderName, d.Here, d.AtGateway}
	}), *cmp.Or(report.NextCursor, new("")), err
}
