package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/finance/sales"
	"hanbeon/shared/payments/payment"
)

// fewestForShare is how many attempts a share needs. Among fewer, a single decline moves it by over five points.
const fewestForShare = 20

// shares has the success rates of one channel's attempts. Renewals are kept apart from buyers, because an expired card is
// retried many times, and says nothing about the checkout.
type shares struct {
	Channel payment.Channel
	Tables  []shareTable
	Reasons []reasonRow
	// FailedLink leads to all of the channel's failures.
	FailedLink string
}

// HasWindow reports whether buyers can leave an attempt of this channel.
func (s shares) HasWindow() bool { return s.Channel == payment.ChannelWindow }

type shareTable struct {
	Heading string
	Rows    []shareRow
}

// shareRow has a link for each count. It leads to the list that the count adds up.
type shareRow struct {
	Title string
	payment.Outcomes
	PaidLink, FailedLink, LeftLink string
}

// Share returns the share of the attempts that succeeded, or "" if they are too few. It rounds down, so that only a
// row with no failure says 100%.
func (r shareRow) Share() string {
	tried := r.Paid + r.Failed
	if tried < fewestForShare {
		return ""
	}
	perMille := r.Paid * 1000 / tried
	return fmt.Sprintf("%d.%d%%", perMille/10, perMille%10)
}

type reasonRow struct {
	sales.Reason
	Link string
}

// sharesOf leaves out a channel that had no attempt.
func (c *Console) sharesOf(l language, attempts sales.Attempts) (all []shares) {
	for _, channel := range payment.Channels() {
		var total payment.Outcomes
		byGateway, byMethod := map[payment.GatewayName]payment.Outcomes{}, map[payment.Method]payment.Outcomes{}
		for _, day := range attempts.Days {
			if g := day.Group; g.Channel == channel && day.Outcomes != (payment.Outcomes{}) {
				total = total.Plus(day.Outcomes)
				byGateway[g.Gateway] = byGateway[g.Gateway].Plus(day.Outcomes)
				byMethod[g.Method] = byMethod[g.Method].Plus(day.Outcomes)
			}
		}
		if len(byGateway) == 0 {
			continue
		}
		links := shareLinks{c, channel, attempts.Since}
		gateways, methods := shareTable{Heading: l.t("PG사", "Gateway")}, shareTable{Heading: l.t("결제 수단", "Method")}
		for _, name := range busiestFirst(byGateway) {
			gateways.Rows = append(gateways.Rows, links.row(c.gatewayTitle(l, name), byGateway[name], "gateway", string(name)))
		}
		for _, method := range busiestFirst(byMethod) {
			methods.Rows = append(methods.Rows, links.row(l.chosenMethod(method), byMethod[method], "method", string(method)))
		}
		if len(byGateway) > 1 {
			gateways.Rows = append(gateways.Rows, links.row(l.t("합계", "Total"), total))
		}
		s := shares{Channel: channel, Tables: []shareTable{gateways}, FailedLink: links.to("/failures")}
		if s.HasWindow() { // a saved card is always a card
			s.Tables = append(s.Tables, methods)
		}
		for _, reason := range attempts.Commonest(channel, homeRows) {
			s.Reasons = append(s.Reasons, reasonRow{reason, links.to("/failures", "gateway", string(reason.Group.Gateway), "reason", reason.Code)})
		}
		all = append(all, s)
	}
	return all
}

func busiestFirst[K ~string](counts map[K]payment.Outcomes) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int {
		return cmp.Or(cmp.Compare(counts[b].Paid+counts[b].Failed, counts[a].Paid+counts[a].Failed), cmp.Compare(a, b))
	})
}

// shareLinks makes the links to one channel's attempts since a time.
type shareLinks struct {
	console *Console
	channel payment.Channel
	since   time.Time
}

func (s shareLinks) to(path string, pairs ...string) string {
	return s.console.link(path, slices.Concat(pairs, []string{"channel", string(s.channel), "from", minute(s.since)})...)
}

func (s shareLinks) row(title string, outcomes payment.Outcomes, filter ...string) shareRow {
	return shareRow{Title: title, Outcomes: outcomes, PaidLink: s.to("/sales", filter...), FailedLink: s.to("/failures", filter...), LeftLink: s.to("/left", filter...)}
}
