package workbook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
)

// summary is the first sheet.
type summary struct {
	*sheet
	*statement.Statement
}

func (b *book) writeSummary(s *statement.Statement) {
	on := summary{b.newSheet("요약", 30, 16, 16, 16, 16, 16), s}
	on.head()
	on.sales()
	on.wallets()
	on.vat()
	on.fees()
	on.receivable()
	on.days()
}

func (s summary) begin(name string, headings ...any) {
	s.row(body)
	s.row(section, name)
	s.row(figuresHeading, headings...)
}

func (s summary) head() {
	s.row(title, s.title)
	made := s.MadeAt.Format("2006-01-02 15:04") + " 작성 · 단위: 원 · 돈이 움직인 날(한국 시간) 기준"
	switch {
	case s.Final:
		s.row(section, fmt.Sprintf("확정 (%d차)", s.Revision))
	case !s.Ended:
		s.row(warning, "미확정: 아직 끝나지 않은 달입니다.")
	default:
		for _, reason := range s.whyNotFinal() {
			s.row(warning, fmt.Sprintf("미확정 (%d차): %s", s.Revision, reason))
		}
	}
	s.row(note, made)
	if n := s.Differences + len(s.Unreadable); n > 0 {
		s.row(warning, fmt.Sprintf("불일치가 %s건 있습니다. '불일치' 시트를 확인하세요.", money.Won(n).Grouped()))
	}
	if !s.Livemode {
		s.row(warning, "테스트 키로 결제한 내역입니다. 실제 돈이 아닙니다.")
	}
}

func (s summary) whyNotFinal() (reasons []string) {
	add := func(n int, format string) {
		if n > 0 {
			reasons = append(reasons, fmt.Sprintf(format, money.Won(n).Grouped()))
		}
	}
	if len(s.Unreadable) > 0 {
		reasons = append(reasons, "읽을 수 없는 주문이 있습니다.")
	}
	add(len(s.UnknownOutcomes), "결제나 환불의 결과를 아직 모르는 주문이 %s건 있습니다.")
	add(s.UnmatchedRows, "PG사 정산 내역에만 있는 거래가 %s건 있습니다.")
	add(s.UndecidedReceipts, "현금영수증의 처리 결과를 기다리는 거래가 %s건 있습니다.")
	add(s.Total.Awaiting, "정산 내역이 아직 없는 거래가 %s건 있습니다.")
	if s.AwaitsLookUps {
		reasons = append(reasons, "달이 끝난 뒤 PG사에 다시 조회하지 못한 결제가 있습니다.")
	}
	if len(reasons) == 0 {
		reasons = append(reasons, "정산 내역을 읽지 못한 날이 있습니다.")
	}
	return reasons
}

func salesOf(label any, sums *statement.Sums) cells {
	return cells{label, sums.Charged, sums.Refunded, sums.Net(), sums.Sales, sums.Refunds}
}

func salesHeadings(first string) cells {
	return cells{first, "매출", "환불", "순매출", "매출 건수", "환불 건수"}
}

func (s summary) sales() {
	s.begin("매출", salesHeadings("PG사")...)
	for _, name := range s.Gateways() {
		s.row(body, salesOf(gatewayName(name), s.ByGateway.Of(name))...)
	}
	s.row(total, salesOf("합계", &s.Total)...)

	s.row(body)
	s.row(figuresHeading, salesHeadings("결제 수단")...)
	largestFirst := func(x, y statement.Method) int {
		return cmp.Or(cmp.Compare(s.ByMethod[y].Charged, s.ByMethod[x].Charged), cmp.Compare(methodName(x), methodName(y)))
	}
	for _, method := range slices.SortedFunc(maps.Keys(s.ByMethod), largestFirst) {
		s.row(body, salesOf(methodName(method), s.ByMethod[method])...)
	}

	s.row(body)
	s.row(figuresHeading, salesHeadings("판매 유형")...)
	s.row(body, salesOf(saleKindName(false), &s.OneOff)...)
	s.row(body, salesOf(saleKindName(true), &s.Memberships)...)
}

func (s summary) wallets() {
	if len(s.ByWallet) == 0 {
		return
	}
	s.begin("간편결제 (환불 차감 후)", "간편결제사", "순매출", "카드", "머니·계좌", "포인트·쿠폰", "구분 없음")
	for _, name := range s.Wallets() {
		sums := s.ByWallet[name]
		s.row(body, cmp.Or(name, unknown), sums.Net(), sums.Parts.Card, sums.Parts.Money, sums.Parts.Points, sums.Unsplit())
	}
}

// vat has a column for money that is outside VAT only in a month that has any.
func (s summary) vat() {
	hasExempt := s.Total.TaxExempt != 0
	for _, share := range s.ByEvidence {
		hasExempt = hasExempt || share.TaxExempt != 0
	}
	row := func(label, supply, vat, taxFree, exempt, sum any) cells {
		if hasExempt {
			return cells{label, supply, vat, taxFree, exempt, sum}
		}
		return cells{label, supply, vat, taxFree, sum}
	}
	s.begin("부가세 신고 자료 (환불 차감 후)", row("증빙", "과세 공급가액", "부가세", "면세", "과세 제외", "합계")...)
	for _, evidence := range books.Evidences() {
		share := s.ByEvidence[evidence]
		s.row(body, row(evidenceNames[evidence], share.Supply(), share.VAT, share.TaxFree, share.TaxExempt, share.Amount)...)
	}
	s.row(total, row("합계", s.Total.Supply, s.Total.VAT, s.Total.TaxFree, s.Total.TaxExempt, s.Total.Net())...)
}

func (s summary) fees() {
	s.begin("수수료 (이 달의 거래분)", "PG사", "수수료", "그중 부가세", "지급 예정액", "대사 완료", "대사 대기")
	figures := func(label string, sums *statement.Sums) cells {
		settled := sums.Fees()
		return cells{label, settled.Fee.CompleteSum(), settled.FeeVAT.CompleteSum(), settled.Payout.CompleteSum(), settled.Rows, sums.Awaiting}
	}
	for _, name := range s.Gateways() {
		s.row(body, figures(gatewayName(name), s.ByGateway.Of(name))...)
	}
	s.row(total, figures("합계", &s.Total)...)
	if s.Total.Awaiting > 0 {
		s.row(note, "대사 대기 건의 수수료와 지급 예정액은 들어 있지 않습니다.")
	}
	s.warnOfUnreadableLists(s.sheet, s.Statement)
	for _, name := range s.Gateways() {
		if others := s.Lists[name].Others; others.Rows > 0 {
			s.row(note, fmt.Sprintf("%s: 다른 시스템의 거래 %s건(%s원)은 제외했습니다.", gatewayName(name), money.Won(others.Rows).Grouped(), others.Amount.Grouped()))
		}
	}
}

func (s summary) receivable() {
	r := s.Receivable()
	s.begin("미수금 (PG사에서 받을 돈)", "항목", "금액")
	s.row(body, "기초 미수금", r.Opening)
	s.row(body, "매출", r.Sales)
	s.row(body, "환불 (PG사 경유)", -r.Refunds)
	s.row(body, "매출 외 (망취소, 입금 취소 등)", r.NoSale)
	s.row(body, "수수료 (이 달 지급분)", -r.Fees)
	s.row(body, "지급액 (이 달 지급분)", -r.Payout)
	if s.Total.Unlisted > 0 {
		s.row(body, "정산 내역이 없는 PG사분 (제외)", -r.Unlisted)
	}
	if r.Other != r.Unlisted {
		s.row(body, "그 밖의 차액", r.Unlisted-r.Other)
	}
	s.row(total, "기말 미수금", r.Closing)
	if s.Overstated {
		s.row(warning, "정산 내역을 읽지 못한 PG사의 거래는 이미 지급되었어도 미수금에 남아 있습니다.")
	} else if !s.Ended {
		s.row(note, "월말까지 지급 예정인 금액을 미리 뺀 값입니다.")
	}

	s.begin("직접 돌려준 돈 (미수금과 무관)", "항목", "금액")
	s.row(body, "환불 (위 환불에 포함)", s.Total.RefundedByHand)
	s.row(body, "매출 외 반환", s.Total.ReturnedByHand)

	if s.Total.Loss != 0 {
		s.begin("회수할 손실 (매출·부가세와 무관)", "항목", "금액")
		s.row(body, "은행이 취소한 입금의 환불", s.Total.Loss)
	}
}

func (s summary) days() {
	s.begin("일별 매출", salesHeadings("날짜")...)
	for day := s.Month.Start(); day.Before(s.Month.End()) && !day.After(s.MadeAt); day = day.AddDate(0, 0, 1) {
		name := day.Format(time.DateOnly)
		s.row(body, salesOf(date(name), s.ByDay.Of(name))...)
	}
	s.row(total, salesOf("합계", &s.Total)...)
}
