package workbook

import (
	"cmp"
	"strings"

	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

func gatewayName(name payment.GatewayName) string {
	korean, _ := gateways.All.Title(name)
	return korean
}

func methodName(m statement.Method) string {
	if m.Kind == "" && m.Word != "" {
		return "미분류 (" + m.Word + ")"
	}
	return cmp.Or(m.Kind.Korean(), "미분류")
}

var evidenceNames = map[books.Evidence]string{books.ByCard: "신용카드", books.ByCashReceipt: "현금영수증", books.ByOther: "기타"}

func evidenceName(l *books.Line) string {
	if len(l.Split) == 0 {
		return evidenceNames[l.Evidence]
	}
	var names []string
	for _, share := range l.Split {
		names = append(names, evidenceNames[share.Evidence])
	}
	return strings.Join(names, "+")
}

func saleKindName(membership bool) string {
	if membership {
		return "정기결제"
	}
	return "일반 결제"
}

var differenceNames = map[books.DifferenceKind]string{
	books.RowWithNoEntry: "PG사에만 있음", books.RowOverdue: "정산 내역 지연", books.AmountDiffers: "금액 불일치",
}

func className(l *books.Line) string {
	switch {
	case l.Class == books.Sale:
		return "매출"
	case l.Class == books.Refund:
		return "환불"
	case l.Loss:
		return "손실 (취소된 입금의 환불)"
	case l.Class == books.NoSale && l.Amount > 0:
		return "매출 외 입금 (망취소 등)"
	case l.Class == books.NoSale:
		return "매출 외 반환 (망취소 등)"
	case l.Kind == payment.EntryDepositReversal:
		return "입금 취소"
	case l.Kind == payment.EntryCorrection:
		return "정정"
	default:
		return "무효 (취소·정정됨)"
	}
}

func settlementStatus(l *books.Line, list books.List) string {
	switch {
	case l.Unlisted():
		return "정산 내역 미제공"
	case l.Row == nil && !l.ExpectsRow():
		return "대상 아님"
	case l.Differs():
		return differenceNames[books.AmountDiffers]
	case l.Row != nil:
		return "일치"
	case l.Overdue:
		return differenceNames[books.RowOverdue]
	case list.Hides(l):
		return unknown
	case l.InEscrow():
		return "에스크로 대기"
	default:
		return "대기"
	}
}
