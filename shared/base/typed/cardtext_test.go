package typed_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/typed"
)

func TestReadCardText(t *testing.T) {
	t.Parallel()
	now, at := time.Date(2027, 1, 3, 9, 0, 0, 0, clock.KST), time.Date(2026, 12, 30, 14, 5, 0, 0, clock.KST)
	for name, message := range map[string]string{
		"Shinhan":           "[Web발신]\n신한카드(1234)승인 홍*동 23,400원(일시불)12/30 14:05 한번상점 누적1,234,567원",
		"KB":                "[Web발신]\nKB국민카드1*2*승인\n홍*동님\n23,400원 일시불\n12/30 14:05\n한번상점\n누적1,234,567원",
		"KB check":          "[Web발신]\nKB국민체크(5*3*)\n홍*동님\n12/30 14:05\n23,400원\n한번상점 사용",
		"Samsung":           "[Web발신]\n삼성1234승인 홍*동\n23,400원 03개월\n12/30 14:05 한번상점\n누적152,000원",
		"Hyundai":           "[Web발신]\n현대카드 M 승인\n홍*동\n23,400원 일시불\n12/30 14:05\n한번상점\n누적 98,700원\n0.5% 적립",
		"Lotte":             "[Web발신]\n한번상점\n23,400원 승인\n홍*동 롯데1*2*\n일시불, 12/30 14:05\n누적450,000원",
		"Hana":              "[Web발신]\n하나1*2*승인 홍*동 23,400원 일시불 12/30 14:05 한번상점 누적300,000원",
		"the total first":   "[Web발신]\n우리(1234)승인\n총누적 금액: 500,000원\n홍*동님\n23,400원 일시불\n12/30 14:05\n한번상점",
		"the balance first": "[Web발신]\n잔액 1,000,000원\n체크카드(1234) 12월 30일 오후 2:05\n23400원 한번상점",
		"a bank's, no 원":    "[Web발신]\n[KB]12/30 14:05\n123456**789\n한번상점\n체크카드출금\n23,400\n잔액1,200,000",
		"a year":            "NH카드 승인 2026.12.30 14:05:33\n23,400원",
	} {
		for _, lineBreak := range []string{"\n", "\r\n", " ", ""} {
			read, ok := typed.ReadCardText(strings.ReplaceAll(message, "\n", lineBreak), now)
			require.True(t, ok, name)
			require.EqualValues(t, 23_400, read.Amount, "%s with %q", name, lineBreak)
			require.True(t, at.Equal(read.At), "%s with %q: %s", name, lineBreak, read.At)
			require.True(t, read.Day.IsDay() && !read.Canceled && read.Approval == "", name)
		}
	}

	read, _ := typed.ReadCardText("신한카드(1234)승인취소 홍*동 5,000원 12/30 승인번호01963603", now)
	require.Equal(t, typed.CardText{Amount: 5000, Day: read.Day, Approval: "01963603", Canceled: true}, read)
	require.Equal(t, "2026-12-30", clock.DayOf(read.Day.Start))
	for _, other := range []string{"23,400원", "홍길동", "[Web발신] 신한카드 누적1,234,567원", "해외승인 USD 12.00 12/30 14:05 누적 98,700원"} {
		_, ok := typed.ReadCardText(other, now)
		require.False(t, ok, other)
	}
}

func TestAccountNumber(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"1002123456789", "우리은행 1002-123-456789", "1002 123 456789 (우리)", "우리1002-123-456789 15,000원", "１００２–１２３–４５６７８９"} {
		require.Equal(t, "1002123456789", typed.AccountNumber(text), text)
	}
	require.Empty(t, typed.AccountNumber("우리은행 123-456"))
}
