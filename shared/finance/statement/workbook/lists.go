package workbook

import (
	"slices"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
)

func (b *book) writeEntries() {
	columns := []column{
		{"거래 일시", 19}, {"구분", 22}, {"경로", 13}, {"금액", 12}, {"공급가액", 12}, {"부가세", 10}, {"면세", 10}, {"증빙", 11},
		{"PG사", 13}, {"결제 수단", 11}, {"카드사·은행", 12}, {"승인 번호", 11},
		{"대사", 14}, {"수수료", 10}, {"수수료 부가세", 13}, {"지급액", 12}, {"지급 예정일", 12},
		{"주문 번호", 26}, {"상점 주문 번호", 22}, {"주문명", 28}, {"고객 ID", 14}, {"환불 ID", 14}, {"결제 키", 34}, {"항목 ID", 29},
		{"판매 유형", 10}, {"과세 제외", 10}, {"증빙: 신용카드", 14}, {"증빙: 현금영수증", 16}, {"증빙: 기타", 12},
		{"간편결제사", 12}, {"간편결제: 카드", 14}, {"간편결제: 머니·계좌", 18}, {"간편결제: 포인트", 16},
	}
	b.newList("거래 내역", columns).rowsOf(&b.entries)
}

func entryRow(l *books.Line, list books.List) cells {
	via := "PG사"
	if l.ByHand {
		via = "직접"
	} else if l.Unconfirmed {
		via = "PG사 (미확인)"
	}
	tax := make(cells, 3)
	if l.Taxed() {
		tax = cells{l.Supply(), l.VAT, l.TaxFree}
	}
	settled := make(cells, 4)
	if row := l.Row; row != nil {
		settled = cells{row.Fee, row.FeeVAT, row.Payout, date(row.PaidOutOn)}
	} else if l.Unlisted() {
		settled = cells{unknown, unknown, unknown, nil}
	}
	var method string
	if m := statement.MethodOf(l); l.Taxed() || m != (statement.Method{}) {
		method = methodName(m)
	}
	return slices.Concat(cells{
		l.At, className(l), via, l.Amount, tax[0], tax[1], tax[2], evidenceName(l),
		gatewayName(l.Gateway), method, l.Issuer, l.ApprovalNumber,
		settlementStatus(l, list), settled[0], settled[1], settled[2], settled[3],
		l.OrderNo(), l.Reference, l.OrderName, l.CustomerID, l.RefundID, l.PaymentKey, l.EntryID,
	}, splitCells(l))
}

// splitCells says what kind of sale a line belongs to, and how it is split. A part of 0 is left empty.
func splitCells(l *books.Line) cells {
	if !l.Taxed() {
		return nil
	}
	part := func(amount money.Won) any {
		if amount == 0 {
			return nil
		}
		return amount
	}
	return cells{
		saleKindName(l.Membership), part(l.TaxExempt), part(l.AmountBy(books.ByCard)), part(l.AmountBy(books.ByCashReceipt)), part(l.AmountBy(books.ByOther)),
		l.Wallet, part(l.Parts.Card), part(l.Parts.Money), part(l.Parts.Points),
	}
}

func (b *book) writePayouts(s *statement.Statement) {
	columns := []column{
		{"지급 예정일", 13}, {"PG사", 14}, {"입금 예정 합계", 16}, {"건수", 9}, {"거래 금액", 15}, {"수수료", 13}, {"수수료 부가세", 14}, {"지급액", 15},
		{"PG사에만 있는 지급액", 22}, {"다른 시스템의 지급액", 21}, {"통장 확인", 11},
	}
	figures := func(p books.Payout) cells {
		m := p.Matched
		return cells{p.Total().Payout.CompleteSum(), m.Rows, m.Amount, m.Fee.CompleteSum(), m.FeeVAT.CompleteSum(), m.Payout.CompleteSum(), p.NoEntry.Payout.CompleteSum(), p.Others.Payout.CompleteSum(), ""}
	}
	var all books.Payout
	list := b.newList("지급 내역", columns)
	for _, p := range s.Payouts {
		all.Matched.Merge(p.Matched)
		all.NoEntry.Merge(p.NoEntry)
		all.Others.Merge(p.Others)
		list.row(body, append(cells{date(p.Day), gatewayName(p.Gateway)}, figures(p)...)...)
	}
	if len(s.Payouts) > 0 {
		list.row(total, append(cells{"합계", ""}, figures(all)...)...)
	} else {
		list.row(note, "정산 내역에 이 달이 지급 예정일인 건이 없습니다.")
	}
	b.warnOfUnreadableLists(list, s)
}

func (b *book) warnOfUnreadableLists(on *sheet, s *statement.Statement) {
	for _, name := range s.Gateways() {
		if !s.Lists[name].Readable {
			on.row(warning, gatewayName(name)+"의 정산 내역을 읽지 못해 수수료와 지급액을 알 수 없습니다.")
		}
		if s.ByGateway.Of(name).Unlisted > 0 {
			on.row(note, gatewayName(name)+": 정산 내역을 제공하지 않아 수수료와 지급액을 알 수 없습니다. PG사의 관리자 화면에서 확인하세요.")
		}
	}
}

func (b *book) writeDifferences(s *statement.Statement) {
	columns := []column{
		{"구분", 18}, {"거래 일시", 19}, {"PG사", 13}, {"장부 금액", 12}, {"PG사 금액", 12}, {"지급액", 12}, {"지급 예정일", 12}, {"PG사 주문 번호", 28}, {"결제 키", 34}, {"주문명", 28},
	}
	list := b.newList("불일치", columns)
	list.rowsOf(&b.differences)
	for _, orderNo := range s.Unreadable {
		list.row(body, "읽을 수 없는 주문", nil, nil, nil, nil, nil, nil, orderNo)
	}
	if s.Differences+len(s.Unreadable) == 0 {
		list.row(note, "읽은 정산 내역과 장부 사이에 불일치가 없습니다.")
		b.warnOfUnreadableLists(list, s)
	}
}

func differenceRow(d books.Difference) cells {
	var gateway, here, atGateway, payout, paidOutOn, pgOrderID, paymentKey, orderName any
	if r := d.Row; r != nil {
		gateway, pgOrderID, paymentKey = gatewayName(r.Gateway), r.PGOrderID, r.PaymentKey
		atGateway, payout, paidOutOn = r.Amount, r.Payout, date(r.PaidOutOn)
	}
	if l := d.Line; l != nil {
		gateway, pgOrderID, paymentKey = gatewayName(l.Gateway), l.PGOrderID, l.PaymentKey
		here, orderName = l.Amount, l.OrderName
	}
	return cells{differenceNames[d.Kind], d.At(), gateway, here, atGateway, payout, paidOutOn, pgOrderID, paymentKey, orderName}
}
