package tests

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/web/wire"
)

// eventPages follows the cursor of an order's events, and returns the sequence numbers on each page.
func (s *sale) eventPages(query string) (pages [][]int) {
	s.t.Helper()
	for cursor := new(""); cursor != nil; {
		answer := s.call(get, s.path("/events?cursor="+*cursor+query), nil).is(http.StatusOK)
		require.LessOrEqual(s.t, len(answer.Body), 2<<20)
		page := decode[wire.Events](answer)
		var sequences []int
		for _, event := range page.Events {
			sequences = append(sequences, event.Data.Sequence)
		}
		pages, cursor = append(pages, sequences), page.NextCursor
	}
	return pages
}

func TestOrderEvents_ArePaginated(t *testing.T) {
	t.Parallel()
	a := start(t, "toss").paid()
	for i := range 3 {
		a.refund("r"+strconv.Itoa(i), 100).is(http.StatusOK)
	}
	require.Equal(t, [][]int{{1, 2, 3, 4}}, a.eventPages(""))
	require.Equal(t, [][]int{{1, 2}, {3, 4}}, a.eventPages("&limit=2"))
	require.Equal(t, [][]int{{1, 2, 3}, {4}}, a.eventPages("&limit=3"))

	ofAnotherList := base64.RawURLEncoding.EncodeToString([]byte("2090-03-14#SHOP-1"))
	for _, query := range []string{"limit=0", "limit=201", "cursor=x", "cursor=" + ofAnotherList, "from=2090-03-14", "status=PAID"} {
		a.call(get, a.path("/events?"+query), nil).is(http.StatusBadRequest, "invalid_request")
	}
}

func TestOrderEvents_WithFullMetadataStayUnderTwoMegabytes(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	// A "<" takes six bytes in a response, so each event takes about 60 KB, and 41 of them take 2.4 MB.
	metadata := object{}
	for i := range 20 {
		metadata[strconv.Itoa(i)] = strings.Repeat("<", 500)
	}
	a := w.paid(object{"metadata": metadata})
	for range 40 {
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 100))
	}
	a.sync().is(http.StatusOK)

	pages := a.eventPages("")
	require.Len(t, pages, 2)
	all := slices.Concat(pages[0], pages[1])
	require.Len(t, all, 41)
	require.IsIncreasing(t, all)
}
