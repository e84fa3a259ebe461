package nicepay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/gateway/gatewayhttp"
)

// listPage is a page of the transaction list or of the settlement list.
type listPage struct {
	Code gatewayhttp.Text `json:"resultCode"`
	// The rows are decoded in a second step. Lenient decoding would turn rows of an unexpected shape into an
	// empty list, and that must be an error.
	Transactions json.RawMessage `json:"transactions"`
	Settlements  json.RawMessage `json:"settlements"`
	Pagination   struct {
		HasMore gatewayhttp.Text   `json:"hasMore"`
		Next    gatewayhttp.Number `json:"nextSequence"`
	} `json:"pagination"`
}

// pageSize is the most rows that NICEPAY puts on a page.
const pageSize = 500

// readDay reads one day's list, following the pagination. On an error, it also returns the rows that it has
// read. list is the list's path, and must end in "?" or "&".
func readDay[Row any](ctx context.Context, g *Gateway, list string, date time.Time) (all []Row, _ error) {
	firstPage := fmt.Sprintf("%slimit=%d&date=%s", list, pageSize, date.Format(dateLayout))
	path, start := firstPage, int64(0)
	for {
		page, rows, err := readPage[Row](g.client.GetPage(ctx, path, isThrottled))
		all = append(all, rows...)
		switch hasMore := strings.ToLower(string(page.Pagination.HasMore)); {
		case err != nil:
			return all, err
		case start > 0 && len(rows) == 0:
			return all, fmt.Errorf("it promised more rows from row %d, and gave none", start)
		case hasMore == "" && len(rows) >= pageSize:
			return all, errors.New("a full page does not say whether more rows follow")
		case !slices.Contains([]string{"true", "y", "1"}, hasMore):
			return all, nil
		case page.Pagination.Next.Value <= start:
			return all, fmt.Errorf("its paging stalls at row %d", start)
		}
		start = page.Pagination.Next.Value
		path = fmt.Sprintf("%s&startingSequence=%d", firstPage, start)
	}
}

// isThrottled reads the result code, because NICEPAY sends most errors with HTTP 200.
func isThrottled(reply gatewayhttp.Reply) bool {
	var r result
	return reply.Decode(&r) && codes[string(r.Code)].list == throttled
}

func readPage[Row any](reply gatewayhttp.Reply) (page listPage, rows []Row, err error) {
	readable := reply.Decode(&page)
	raw := page.Transactions
	if len(raw) == 0 {
		raw = page.Settlements
	}
	switch {
	case readable && reply.Status < http.StatusInternalServerError && codes[string(page.Code)].list == notFound:
		return listPage{}, nil, nil
	case !readable || reply.Status != http.StatusOK || page.Code != success:
		return page, nil, errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %.16s", reply.Status, page.Code)))
	case len(raw) == 0 || string(raw) == "null" || string(raw) == `""`:
		return page, nil, nil
	case !gatewayhttp.Decode(raw, &rows) || rows == nil:
		return page, nil, errors.New("its rows are not a list")
	}
	return page, rows, nil
}
