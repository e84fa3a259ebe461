package support

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

const (
	// maxQuery is the longest search text, in characters. It fits the longest payment key with some text
	// around it.
	maxQuery = 300
	// matchesPerField is about as many results as a person will read. To get the rest, list the orders by
	// that field.
	matchesPerField = 20
)

// Found is the result of a search for one pasted text.
type Found struct {
	// Text is the search text, with the characters that came along in the paste removed.
	Text string
	// Amount is set if the text can be read as an amount. Day is set if the text also names a day.
	Amount money.Won
	Day    string
	// OnlyAmountMatches is true if the text is a card's message, and no payment or refund was found at its time. The
	// matches then share only its amount, and may be other people's orders.
	OnlyAmountMatches bool
	// Searched lists the fields that were searched. A field is left out if the text has the wrong form for
	// it.
	Searched []orders.Field
	// Matches has each order once. Exact matches of an order number, a reference or a payment key come first.
	Matches []Match
	// More lists the fields that have more results than are in Matches.
	More []orders.Field
	// Rest has the filter that lists all orders of a field in More, where there is such a list.
	Rest map[orders.Field]OrderFilter
	// Subscriptions have the text as their reference, and Customers as their id.
	Subscriptions []*billing.Subscription
	Customers     []string
}

// Match is an order with the field that it was found by.
type Match struct {
	Order *payment.Order
	Field orders.Field
	// Exact is false if a reference or a customer id matches only after normalisation, such as ignoring
	// letter case.
	Exact bool
}

// fieldQuery is one query that Find runs, with the field that it searches.
type fieldQuery struct {
	field orders.Field
	read  func() (Page, error)
	// rest lists all of the query's orders. It is zero if no list does.
	rest OrderFilter
}

var (
	// idPattern finds an order number, or an attempt's id, even inside a sentence or a link.
	idPattern       = regexp.MustCompile(`(?i)([a-z0-9]+)(-\d{12}-[0-9a-f]{4})(_\d+)?`)
	approvalPattern = regexp.MustCompile(`^[0-9a-z-]{1,20}$`)
)

// Find searches for a pasted text in every field that the text could be a value of. span applies only to the
// searches by amount and by buyer.
func (s Support) Find(ctx context.Context, by actor.Actor, pasted string, span engine.Span) (Found, error) {
	found := Found{Text: cmp.Or(typed.ID(pasted), typed.Plain(pasted)), Rest: map[orders.Field]OrderFilter{}}
	switch length := utf8.RuneCountInString(pasted); {
	case !by.Trusted():
		return found, apperr.ErrUnauthorized
	case length > maxQuery:
		return found, apperr.Invalidf("q has %d characters; the limit is %d", length, maxQuery)
	case found.Text == "":
		return found, apperr.Invalidf("q is required")
	}

	span.Cursor, span.Limit = "", matchesPerField
	value := cmp.Or(typed.WithoutLabel(pasted), pasted)
	queries := s.fieldQueries(ctx, by, pasted, span)
	if value != pasted {
		queries = append(queries, s.fieldQueries(ctx, by, value, span)...)
	}
	queries = append(queries, s.amountQueries(ctx, by, pasted, span, &found)...)

	if err := s.runQueries(queries, pasted, &found); err != nil {
		return found, err
	}
	err := s.findMembers(ctx, by, value, &found)
	return found, err
}

// runQueries runs all the queries at once, and adds their orders to found.
func (s Support) runQueries(queries []fieldQuery, pasted string, found *Found) error {
	pages, errs := make([]Page, len(queries)), make([]error, len(queries))
	s.Orders.Host.Each(len(queries), len(queries), func(i int) { pages[i], errs[i] = queries[i].read() })
	var buyerErr error
	for i, query := range queries {
		// A text that is invalid for one field simply matches nothing there. Any other
		// error fails the search, since an empty result must mean that there is no such order.
		switch {
		case errors.Is(errs[i], errNoBuyerKey):
		case errs[i] == nil || apperr.CodeOf(errs[i]) == apperr.CodeInvalidRequest:
			found.add(query, pages[i], pasted)
		case query.field.IsBuyers():
			buyerErr = errs[i]
		default:
			return errs[i]
		}
	}
	slices.SortStableFunc(found.Matches, func(a, b Match) int { return cmp.Compare(a.rank(), b.rank()) })
	if slices.ContainsFunc(found.Matches, func(m Match) bool { return m.Field != orders.FieldAmount }) {
		found.OnlyAmountMatches = false
	}
	// An unreadable buyer key must not keep an operator from an order that the text names exactly.
	if buyerErr != nil && (len(found.Matches) == 0 || found.Matches[0].rank() > 0) {
		return buyerErr
	}
	return nil
}

// amountQueries searches by an amount with an optional day, or by a card company's text message.
// It notes the amount and the day in found.
func (s Support) amountQueries(ctx context.Context, by actor.Actor, pasted string, span engine.Span, found *Found) (queries []fieldQuery) {
	now := s.Orders.Host.Now()
	if amount, day, ok := typed.WonAndDay(cmp.Or(typed.WithoutLabel(pasted), pasted), now); ok {
		found.Amount = amount
		span = found.narrowToDay(span, day)
		read := func() (Page, error) { return s.ByAmount(ctx, by, amount, span) }
		return []fieldQuery{{orders.FieldAmount, read, OrderFilter{Amount: &amount}}}
	}
	message, ok := typed.ReadCardText(pasted, now)
	if !ok {
		return nil
	}
	found.Amount = message.Amount
	if !message.Canceled { // a canceled payment can be from any earlier day
		span = found.narrowToDay(span, message.Day)
	}
	if message.Approval != "" {
		queries = append(queries, s.lookUpQuery(ctx, by, Lookup{orders.FieldApproval, message.Approval}, engine.Span{Limit: span.Limit}))
	}
	read := func() (page Page, err error) {
		page, found.OnlyAmountMatches, err = s.byCardText(ctx, by, message, span)
		return page, err
	}
	return append(queries, fieldQuery{orders.FieldAmount, read, OrderFilter{Amount: &message.Amount}})
}

// narrowToDay returns the span with the day as its range, and notes the day. If the text named no day, the span stays.
func (f *Found) narrowToDay(span engine.Span, day typed.Period) engine.Span {
	if day.IsDay() {
		f.Day = clock.DayOf(day.Start)
		span.From, span.To = day.Start, day.End
	}
	return span
}

func (s Support) lookUpQuery(ctx context.Context, by actor.Actor, l Lookup, span engine.Span) fieldQuery {
	return fieldQuery{l.Field, func() (Page, error) { return s.lookUp(ctx, by, l, span) }, OrderFilter{Lookup: l}}
}

// rank is 0 for an order that the text names exactly, and 1 for any other match.
func (m Match) rank() int {
	if m.Exact && m.Field.IdentifiesOrder() {
		return 0
	}
	return 1
}

func (f *Found) add(query fieldQuery, page Page, pasted string) {
	field := query.field
	if !slices.Contains(f.Searched, field) {
		f.Searched = append(f.Searched, field)
	}
	if page.Next != "" && !slices.Contains(f.More, field) {
		f.More = append(f.More, field)
		if query.rest != (OrderFilter{}) {
			f.Rest[field] = query.rest
		}
	}
	for _, order := range page.Orders {
		if !slices.ContainsFunc(f.Matches, func(m Match) bool { return m.Order.OrderNo == order.OrderNo }) {
			f.Matches = append(f.Matches, Match{Order: order, Field: field, Exact: isExact(order, field, pasted)})
		}
	}
}

func isExact(order *payment.Order, field orders.Field, pasted string) bool {
	switch field {
	case orders.FieldReference:
		return order.Reference == strings.TrimSpace(pasted)
	case orders.FieldCustomer:
		return order.CustomerID == strings.TrimSpace(pasted)
	default:
		return true
	}
}

// fieldQueries returns a query for each field but the amount that the text could be a value of.
func (s Support) fieldQueries(ctx context.Context, by actor.Actor, pasted string, span engine.Span) (queries []fieldQuery) {
	id, folded, first := typed.ID(pasted), typed.Fold(pasted), engine.Span{Limit: matchesPerField}
	add := func(field orders.Field, read func() (Page, error)) {
		queries = append(queries, fieldQuery{field: field, read: read})
	}

	add(orders.FieldOrderNo, func() (Page, error) { return s.byAnyOrderNo(ctx, by, id) })
	// Read the reference's claim as well as the search index. The index can lag a write and has at most the
	// newest order of a reference. The claim is always current, and leads to the earlier orders too.
	references := spellings(strings.TrimSpace(pasted), id)
	if ref, ok := billing.ReadPeriodReference(folded); ok && !slices.Contains(references, ref.String()) {
		references = append(references, ref.String())
	}
	for _, spelling := range references {
		add(orders.FieldReference, func() (Page, error) { return s.ByReference(ctx, by, spelling, first) })
	}
	add(orders.FieldReference, func() (Page, error) {
		return s.search(ctx, first, anyHit, orders.TermOf(orders.FieldReference, pasted))
	})
	for _, spelling := range spellings(strings.ReplaceAll(id, " ", "")) {
		add(orders.FieldPaymentKey, func() (Page, error) { return s.ByPaymentKey(ctx, by, spelling) })
	}
	add(orders.FieldCustomer, func() (Page, error) { return s.search(ctx, first, anyHit, orders.TermOf(orders.FieldCustomer, pasted)) })
	if approvalPattern.MatchString(folded) {
		queries = append(queries, s.lookUpQuery(ctx, by, Lookup{orders.FieldApproval, folded}, first))
	}
	if typed.AccountNumber(pasted) != "" && !idPattern.MatchString(id) {
		queries = append(queries, s.lookUpQuery(ctx, by, Lookup{orders.FieldAccount, pasted}, first))
	}
	if _, field := contactIn(pasted); field != orders.FieldBuyerName || strings.ContainsFunc(pasted, unicode.IsLetter) {
		queries = append(queries, s.lookUpQuery(ctx, by, Lookup{field, pasted}, span))
	}
	return queries
}

// spellings returns the texts, followed by the last text in lower case and in upper case, without duplicates.
func spellings(texts ...string) (all []string) {
	last := texts[len(texts)-1]
	for _, text := range append(texts, strings.ToLower(last), strings.ToUpper(last)) {
		if !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return all
}

// byAnyOrderNo finds the order whose number or pgOrderId appears anywhere in the text, in any letter case.
func (s Support) byAnyOrderNo(ctx context.Context, by actor.Actor, text string) (Page, error) {
	parts := idPattern.FindStringSubmatch(text)
	if parts == nil {
		if parts = idPattern.FindStringSubmatch(strings.ReplaceAll(text, " ", "")); parts == nil {
			return Page{}, nil
		}
	}
	prefixes := spellings(parts[1])
	if strings.EqualFold(parts[1], s.Prefix) {
		prefixes = spellings(s.Prefix, parts[1])
	}
	for _, prefix := range prefixes {
		order, err := s.Orders.ReadAndExpire(ctx, by, actor.Viewer, prefix+strings.ToUpper(parts[2]))
		if err == nil {
			return Page{Orders: []*payment.Order{order}}, nil
		} else if apperr.CodeOf(err) != apperr.CodeNotFound {
			return Page{}, err
		}
	}
	return Page{}, nil
}
