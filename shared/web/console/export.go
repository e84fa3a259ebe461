package console

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/base/xlsx"
	"hanbeon/shared/engine"
)

// An export reads a list page by page, with the filters of the list's own URL. A list that fits one file is sent at
// once. A longer list comes in parts: each part is a page with its file and a link to the next part, so that nobody
// takes a part for the whole.

// A part ends at the first of these limits. They keep it well within Lambda's 6 MB response and the function's timeout.
const (
	exportPartRows  = 5000
	exportPartBytes = 1 << 20
	exportPartTime  = 12 * time.Second

	exportPageSize = 100
)

// exporter describes the export of one list. exportlists.go has them all.
type exporter struct {
	columns func(l language) []xlsx.Column
	// read returns a page of rows, and the cursor of the next page. It fails with an [exportRefusal] for an invalid filter.
	read func(ctx context.Context, req *request, span engine.Span) (rows []xlsx.Row, next string, _ error)
}

// exportRefusal is a reason for exporting nothing that the member can put right, such as an invalid filter.
type exportRefusal struct{ *notice }

func (r exportRefusal) Error() string { return r.Text }

func (c *Console) exportRoutes() (routes []Route) {
	exporters := c.exporters()
	for _, list := range slices.Sorted(maps.Keys(exporters)) {
		routes = append(routes, Route{"GET /export" + list, actor.Viewer, func(ctx context.Context, req *request) (page, error) {
			p, err := c.export(ctx, req, strings.TrimPrefix(req.URL.Path, "/export"), exporters[list])
			if refused, ok := errors.AsType[exportRefusal](err); ok {
				return page{template: "error", Title: req.t("내려받지 못했습니다", "Nothing was exported"), Data: refused.notice, status: http.StatusBadRequest}, nil
			}
			return p, err
		}})
	}
	return routes
}

// filtersOf returns the request's query, without the parameters that choose a page or report an action.
func filtersOf(req *request) url.Values {
	query := req.URL.Query()
	for _, dropped := range []string{"cursor", "part", "cards", "subscriptions", "deleted"} {
		query.Del(dropped)
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return query
}

// pinRange replaces from and to, as they were typed, with the dates that they meant. A word such as "today" would mean
// another day to a reader of the staff log, and to a part that is exported after midnight.
func pinRange(filters url.Values, span engine.Span) {
	const instant = time.DateTime + ".999999999"
	switch {
	case span.From.IsZero():
	case isMidnight(span.From):
		filters.Set("from", clock.DayOf(span.From))
	default:
		filters.Set("from", span.From.In(clock.KST).Format(instant))
	}
	switch {
	case span.To.IsZero():
	case isMidnight(span.To):
		filters.Set("to", clock.DayOf(span.To.AddDate(0, 0, -1))) // a range includes all of its last day
	default:
		filters.Set("to", span.To.In(clock.KST).Format(instant))
	}
}

// exportLink returns the link that exports the whole of a page's list, or "".
func (c *Console) exportLink(req *request, p page) string {
	if _, ok := c.exporters()[strings.TrimPrefix(req.Pattern, "GET ")]; !ok || p.status != 0 || p.noExport {
		return ""
	}
	return strings.TrimSuffix(c.root+"/export"+req.URL.Path+"?"+filtersOf(req).Encode(), "?")
}

type exportFile struct {
	Name    string
	content []byte
}

func (f *exportFile) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", xlsx.ContentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.Name}))
	_, _ = w.Write(f.content)
}

// URL returns a data URL with the whole file. A second request could not read the same rows, because the list may have changed.
func (f *exportFile) URL() template.URL {
	return template.URL("data:" + xlsx.ContentType + ";base64," + base64.StdEncoding.EncodeToString(f.content)) //nolint:gosec // it is base64
}

type exportPart struct {
	File         *exportFile
	Number, Rows int
	Next, List   string
}

func (c *Console) export(ctx context.Context, req *request, list string, e exporter) (page, error) {
	span, fault := c.spanOf(req)
	if fault != nil {
		return page{}, exportRefusal{fault}
	}
	rows, next, err := c.readExportPart(ctx, req, e, span)
	if err != nil {
		return page{}, err
	}
	number, _ := strconv.Atoi(req.query("part"))
	number = max(number, 1)
	whole := span.Cursor == "" && next == ""
	name := "hanbeon" + strings.ReplaceAll(list, "/", "-") + c.Host.Now().In(clock.KST).Format("-20060102-1504")
	if !whole {
		name += "-part" + strconv.Itoa(number)
	}
	file := &exportFile{Name: name + ".xlsx"}
	if file.content, err = xlsx.List(e.columns(req.language), rows); err != nil {
		return page{}, err
	}
	filters := filtersOf(req)
	pinRange(filters, span)
	action := actor.Action{Kind: actor.ActionExport, Subject: file.Name, Part: strconv.Itoa(len(rows)), Reason: loggedFilters(filters)}
	if err := c.Staff.Record(ctx, req.by, action); err != nil {
		return page{}, err
	}
	if whole {
		return page{file: file}, nil
	}

	part := exportPart{File: file, Number: number, Rows: len(rows), List: c.root + list + "?" + filters.Encode()}
	if next != "" {
		filters.Set("cursor", next)
		filters.Set("part", strconv.Itoa(number+1))
		part.Next = c.root + req.URL.Path + "?" + filters.Encode()
	}
	return page{template: "export", Title: req.t("목록 내려받기", "Export"), Data: part}, nil
}

func (c *Console) readExportPart(ctx context.Context, req *request, e exporter, span engine.Span) (rows []xlsx.Row, next string, _ error) {
	started, size := c.Host.Now(), 0
	span.Limit = exportPageSize
	for {
		found, next, err := e.read(ctx, req, span)
		if err != nil {
			return nil, "", err
		}
		rows = append(rows, found...)
		size += len(fmt.Sprint(found))
		if next == "" || len(rows) >= exportPartRows || size >= exportPartBytes || c.Host.Now().Sub(started) >= exportPartTime {
			return rows, next, nil
		}
		span.Cursor = next
	}
}

// loggedFilters describes an export for the staff log. It names a search, but never has its text.
func loggedFilters(query url.Values) string {
	const longest = 200
	var filters []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch name {
		case "from", "to", "by", "status", "amount", "gateway", "method", "channel", "reason", "overdue", "id":
			filters = append(filters, name+"="+typed.Plain(query.Get(name)))
		case "buyer", "account", "approval":
			filters = append(filters, name)
		}
	}
	return text.Truncate(strings.Join(filters, " "), longest)
}
