package typed_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
)

// The search index stores hashes of these forms, so they must never change.
func TestFold(t *testing.T) {
	t.Parallel()
	for want, spellings := range map[string][]string{
		"cart-1": {"cart-1", "CART-1", ` "cart-1" `, "#cart-1", "“Cart–1”", "ca\u200brt-1\ufeff", "cart - 1", "ｃａｒｔ－１", "`cart-1`.", "\tcart-1\r\n", `="cart-1"`},
		"주문7":    {"주문 7", norm.NFD.String("주문7"), "「주문\u00a07」"},
	} {
		for _, spelling := range spellings {
			require.Equal(t, want, typed.Fold(spelling), "%q", spelling)
		}
	}
}

func TestWon(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"5000", "5,000", "₩5,000", "₩ 5,000", "￦5000", `\5,000`, "5,000원", " 5000 원 ", "KRW 5,000", "5,000 won", "５，０００", "5천", "5천 원"} {
		amount, ok := typed.Won(text)
		require.True(t, ok, text)
		require.Equal(t, money.Won(5000), amount, text)
	}
	for _, text := range []string{"", "50,00", "50 00", "5.000", "5000.5", "-5000", "$5", "만원", "원", "3만5", "1e3", "99999999999999999999"} {
		_, ok := typed.Won(text)
		require.False(t, ok, text)
	}
}

func TestWonAndDay(t *testing.T) {
	t.Parallel()
	newYear := time.Date(2027, 1, 1, 9, 0, 0, 0, clock.KST)
	for text, day := range map[string]string{
		"3만 5천원": "0001-01-01", "-35,000": "0001-01-01", "3만5000원 어제": "2026-12-31", "12/30 ₩35,000": "2026-12-30", "35,000 원 1월 1일": "2027-01-01",
		"2026년 12월 30일 3 만 5 천 원": "2026-12-30",
	} {
		amount, period, ok := typed.WonAndDay(text, newYear)
		require.True(t, ok, text)
		require.Equal(t, money.Won(35000), amount, text)
		require.Equal(t, day, period.Start.Format(time.DateOnly), text)
	}
}

func TestWonAndDay_RefusesADayThatDoesNotExist(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 1, 1, 9, 0, 0, 0, clock.KST)
	for _, text := range []string{"35,000 2026-02-31", "35,000 13/45", "010 12345678"} {
		_, _, ok := typed.WonAndDay(text, now)
		require.False(t, ok, text)
	}

	amount, day, ok := typed.WonAndDay("20261230 15000000", now)
	require.True(t, ok)
	require.Equal(t, money.Won(15_000_000), amount)
	require.Equal(t, "2026-12-30", clock.DayOf(day.Start))
}

func TestYes(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]bool{
		"y\r\n": true, "YES": true, "네\n": true, norm.NFD.String("네"): true, "예.": true, "ㅛ": true, "": false, "n": false, "아니요": false, "네?": false,
	} {
		require.Equal(t, want, typed.Yes(answer), "%q", answer)
	}
}

func TestTime(t *testing.T) {
	t.Parallel()
	// It is still the 30th in UTC.
	now := time.Date(2026, 12, 30, 16, 0, 0, 0, time.UTC)
	for want, spellings := range map[string][]string{
		"12-31 00:00 01-01 00:00": {"2026-12-31", "2026/12/31", "2026.12.31", "2026. 12. 31.", "20261231", "2026년 12월 31일", "12/31", "12월 31일", "26.12.31", "today", "Today", "오늘"},
		"12-30 00:00 12-31 00:00": {"yesterday", "어제"},
		"01-05 00:00 01-06 00:00": {"1/5", "2026-1-5", "2026/01/05"},
		"12-01 00:00 01-01 00:00": {"2026-12", "2026/12", "202612", "2026년 12월", "2026.12."},
		"12-31 23:00 12-31 23:00": {
			"12/31 23:00", "2026-12-31 23:00", "2026-12-31T23:00", "2026/12/31 23:00:00", "2026. 12. 31. 오후 11:00", "2026-12-31 23:00:00 KST",
			"2026-12-31T23:00:00+09:00", "2026-12-31T23:00:00 09:00", "2026-12-31T14:00:00Z", "2026-12-31 23:00:00+09:00",
			"2026-12-31T23:00:00.000+0900", "2026-12-31T23:00+09:00[Asia/Seoul]", "2026-12-31 14:00:00+00", "2026-12-31T23:00:00.000",
		},
	} {
		for _, spelling := range spellings {
			p, ok := typed.Time(spelling, now)
			require.True(t, ok, spelling)
			require.Equal(t, want, p.Start.In(clock.KST).Format("01-02 15:04 ")+p.End.In(clock.KST).Format("01-02 15:04"), spelling)
		}
	}
	for _, text := range []string{"", "2026", "2026-13", "2026-02-30", "12/31/2026", "261231", "2026-12-31 25:00", "soon"} {
		_, ok := typed.Time(text, now)
		require.False(t, ok, text)
	}
}

func TestRange(t *testing.T) {
	t.Parallel()
	day, err := typed.Range("2026-12-31", "2026-12-31", time.Time{})
	require.NoError(t, err)
	require.True(t, day.IsDay())
	open, err := typed.Range(" ", "", time.Time{})
	require.NoError(t, err)
	require.Zero(t, open)
	for ends, fault := range map[[2]string]string{{"2026-12-31", "2026-12-30"}: "from must not be after to", {"x", ""}: "from must be", {"", "x"}: "to must be"} {
		_, err := typed.Range(ends[0], ends[1], time.Time{})
		require.ErrorContains(t, err, fault)
	}
}

func TestWithoutLabel(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"승인번호: 09533754": "09533754", "카드 승인 번호 09533754": "09533754", `"Order No. cart-1"`: "cart-1", "09533754": "", "승인번호": "",
	} {
		require.Equal(t, want, typed.WithoutLabel(text), text)
	}
}
