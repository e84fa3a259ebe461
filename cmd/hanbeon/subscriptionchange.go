package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/wire"
)

// changeTarget holds the arguments of every command that changes a subscription.
type changeTarget struct {
	subscriptionTarget
	confirmation
}

// effects returns what a change will do to the member's money. The last line is the question. It returns nil if there
// is nothing to ask, because the stack will replay or refuse the request.
type effects func(wire.Subscription) []string

// confirm finds the subscription, and asks. The question may stay open for long, so the subscription is read again after
// the answer.
func (t changeTarget) confirm(ctx context.Context, c *terminal, ifNot string, describe effects) (api client.Client, s wire.Subscription, err error) {
	if api, s, err = t.find(ctx, c, c.chooseToChange); err != nil {
		return api, s, err
	}
	lines := describe(s)
	if t.Yes || lines == nil || s.Status == billing.Ended {
		return api, s, nil
	}
	about := fmt.Sprintf("%s, %s of customer %s (reference %s), is %s.", s.SubscriptionID, s.Name, s.CustomerID, s.Reference, s.Status)
	if err := t.ask(ctx, c, ifNot, append([]string{about}, lines...)...); err != nil {
		return api, s, err
	}
	now, err := readSubscription(ctx, api, s.SubscriptionID)
	if err == nil && (now.Sequence != s.Sequence || !slices.Equal(describe(now), lines)) {
		err = fmt.Errorf("the subscription has changed meanwhile, so %s; run the command again to see what it would do", ifNot)
	}
	return api, s, err
}

// change asks, posts the body to one of the subscription's routes, and prints the result.
func (t changeTarget) change(ctx context.Context, c *terminal, route string, body any, ifNot string, describe effects) error {
	api, s, err := t.confirm(ctx, c, ifNot, describe)
	if err != nil {
		return err
	}
	var after wire.Subscription
	if _, err := api.Do(ctx, http.MethodPost, recordPath(s.SubscriptionID)+route, body, &after); err != nil {
		return err
	}
	if s.Status == billing.Paused && after.Status == billing.Active {
		fmt.Fprintln(c.err, "The charge follows within seconds. hanbeon subscription show says whether it was paid.")
	}
	return t.print(c.out, after, nil)
}

// cancelTime is when a cancel takes effect, as people type it.
type cancelTime billing.When

func (w *cancelTime) UnmarshalText(text []byte) error {
	*w = cancelTime(strings.ReplaceAll(strings.ToLower(string(text)), "-", "_"))
	if billing.When(*w).Check() != nil {
		return errors.New("must be period_end or now")
	}
	return nil
}

func (w cancelTime) inWords() string {
	if billing.When(w) == billing.Now {
		return "now"
	}
	return "once what is paid for has run out"
}

// chargeTime is the time of a charge. A date with no time means 10:00 KST, as in the API.
type chargeTime struct{ at time.Time }

func (t *chargeTime) UnmarshalText(text []byte) error {
	// Against the zero time, a date with no year and a word such as "today" fall before 2000. They are refused, because
	// the same command must mean the same time tomorrow.
	period, ok := typed.Time(string(text), time.Time{})
	if !ok || period.IsMonth() || period.Start.Year() < 2000 {
		return fmt.Errorf("%q is not a date such as 2027-03-01, or a time such as \"2027-03-01 09:00\"", text)
	}
	t.at = period.Start
	if period.IsDay() {
		t.at = billing.ChargeTimeOn(period.Start)
	}
	return nil
}

// field returns the time for a request's body, or "" if the flag was not given.
func (t chargeTime) field() string {
	if t.at.IsZero() {
		return ""
	}
	return t.at.Format(time.RFC3339Nano)
}

func (t chargeTime) isInPaidTime(s wire.Subscription) bool {
	return !t.at.IsZero() && t.at.Before(s.PaidThrough)
}

// comingPrice names the price of a charge whose date is about to move. The stack decides which price then applies.
func comingPrice(s wire.Subscription) string {
	switch change := s.PriceChange; {
	case change == nil || change.Amount == s.Amount:
		return grouped(s.Amount) + " won"
	case change.Amount < s.Amount && change.Interval == s.Interval && change.Amount == s.NextAmount:
		return grouped(change.Amount) + " won" // a lower price needs no notice, so no date can put it off
	default:
		return fmt.Sprintf("%s won (or the scheduled %s, if that has begun)", grouped(s.Amount), grouped(change.Amount))
	}
}

type subscriptionCancelCmd struct {
	changeTarget
	When cancelTime `default:"period_end" help:"period_end lets the buyer use what is paid for; now ends it at once."`
}

func (cmd subscriptionCancelCmd) Run(ctx context.Context, c *terminal) error {
	return cmd.change(ctx, c, "/cancel", wire.CancelSubscription{When: billing.When(cmd.When)}, "nothing was canceled", func(wire.Subscription) []string {
		return []string{"End it " + cmd.When.inWords() + "? Nothing is refunded."}
	})
}

type subscriptionResumeCmd struct{ changeTarget }

func (cmd subscriptionResumeCmd) Run(ctx context.Context, c *terminal) error {
	return cmd.change(ctx, c, "/resume", nil, "nothing was resumed", func(s wire.Subscription) (lines []string) {
		if s.Cancel != "" {
			lines = append(lines, "The cancel is taken back.")
		}
		switch paused := !s.PausesAt.IsZero(); {
		case s.Status == billing.Paused || paused && !time.Now().Before(s.PausesAt):
			return append(lines, "The pause ends, and a new period starts now.", fmt.Sprintf("Resume, and charge %s AT ONCE?", comingPrice(s)))
		case paused:
			return append(lines, "The pause is taken back.", fmt.Sprintf("Resume, and charge %s at %s?", comingPrice(s), kst(s.PausesAt)))
		case s.Cancel != "":
			return append(lines, fmt.Sprintf("Resume, and charge %s at %s?", comingPrice(s), kst(s.EndsAt)))
		}
		return nil
	})
}

type subscriptionPauseCmd struct {
	changeTarget
	Until chargeTime `placeholder:"DATE" help:"Resume and charge on this date, at 10:00 KST. Without it, the pause lasts until a resume."`
}

func (cmd subscriptionPauseCmd) Run(ctx context.Context, c *terminal) error {
	return cmd.change(ctx, c, "/pause", wire.PauseSubscription{Until: cmd.Until.field()}, "nothing was paused", func(s wire.Subscription) []string {
		if s.Cancel != "" || s.Status == billing.Pending || s.Status == billing.PastDue || cmd.Until.isInPaidTime(s) {
			return nil
		}
		const start = "The member has no service from the end of the paid time. Nothing is refunded."
		if cmd.Until.at.IsZero() {
			return []string{start, "Pause it, and charge nothing until a resume?"}
		}
		return []string{start, fmt.Sprintf("Pause it, and next charge %s at %s?", comingPrice(s), kst(cmd.Until.at))}
	})
}

type subscriptionExtendCmd struct {
	changeTarget
	To chargeTime `required:"" placeholder:"DATE" help:"The date of the next charge, at 10:00 KST."`
}

func (cmd subscriptionExtendCmd) Run(ctx context.Context, c *terminal) error {
	return cmd.change(ctx, c, "/extend", wire.ExtendSubscription{To: cmd.To.field()}, "no free time was given", func(s wire.Subscription) (lines []string) {
		if !s.PausesAt.IsZero() || cmd.To.isInPaidTime(s) {
			return nil
		}
		if owesPeriod(s) {
			lines = append(lines, fmt.Sprintf("The unpaid period of %s won is FORGIVEN, and never charged.", grouped(s.Amount)))
		}
		if s.Cancel != "" {
			return append(lines, fmt.Sprintf("Give free time until %s? The cancel stays, so it ends then.", kst(cmd.To.at)))
		}
		return append(lines, "Later charges are counted from the new date. This cannot be undone.",
			fmt.Sprintf("Give free time, and next charge %s at %s?", comingPrice(s), kst(cmd.To.at)))
	})
}

// owesPeriod reports whether a period has begun and is not paid. The status stays ACTIVE if the charge is held up by a
// fault that is not the card's.
func owesPeriod(s wire.Subscription) bool {
	unpaid := slices.ContainsFunc(s.Periods, func(p wire.Period) bool { return p.OrderNo == s.OrderNo && !p.Paid })
	heldUp := unpaid && s.GatewayCode != ""
	due := !s.NextChargeAt.IsZero() && s.NextChargeAt.Before(time.Now())
	return s.Status == billing.PastDue || heldUp || due
}

type subscriptionRetryCmd struct{ changeTarget }

func (cmd subscriptionRetryCmd) Run(ctx context.Context, c *terminal) error {
	api, s, err := cmd.confirm(ctx, c, "nothing was charged", func(s wire.Subscription) []string {
		if s.OpenCharge != "" || s.NextChargeAt.IsZero() || !owesPeriod(s) {
			return nil
		}
		return []string{"A decline uses up no scheduled try.", fmt.Sprintf("Charge %s won to %s now?", grouped(s.NextAmount), s.CardID)}
	})
	if err != nil {
		return err
	}
	if s.OpenCharge != "" {
		return fmt.Errorf("%w: charge %s is not settled, so no new charge was sent", client.ErrNoOutcome, s.OpenCharge)
	}
	if s.Status == billing.Active && !owesPeriod(s) {
		return fmt.Errorf("no period is owed, so nothing was charged; next: %s", outlook(s))
	}
	// The id comes from the charges so far. So two operators who retry at the same time make one charge.
	var order wire.Order
	if s.OrderNo != "" {
		if order, err = readOrder(ctx, api, s.OrderNo); err != nil {
			return err
		}
	}
	body := wire.RetrySubscription{RetryID: fmt.Sprintf("cli-%d-%d", s.Sequence, len(order.Attempts))}
	switch resp, err := api.Do(ctx, http.MethodPost, recordPath(s.SubscriptionID)+"/retry", body, new(json.RawMessage)); {
	case resp.Status == http.StatusPaymentRequired:
		problem := resp.Problem()
		return fmt.Errorf("the period is not paid: %s", words(string(problem.Code), problem.GatewayCode, problem.GatewayMessage))
	case err != nil:
		return err
	}
	if s, err = readSubscription(ctx, api, s.SubscriptionID); err != nil {
		return err
	}
	fmt.Fprintln(c.err, "The period is paid.")
	return cmd.print(c.out, s, nil)
}

type subscriptionLinkCmd struct {
	subscriptionTarget
	ReturnURL  string `name:"return-url" help:"Where the page's link back to your shop leads."`
	AllowPause bool   `help:"Let the member pause."`
}

// Run prints only the link on standard output, so that it can be piped.
func (cmd subscriptionLinkCmd) Run(ctx context.Context, c *terminal) error {
	api, s, err := cmd.find(ctx, c, c.chooseToChange)
	if err != nil {
		return err
	}
	var link wire.Link
	if _, err := api.Do(ctx, http.MethodPost, recordPath(s.SubscriptionID)+"/link", wire.CreateLink{ReturnURL: cmd.ReturnURL, AllowPause: cmd.AllowPause}, &link); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c.out, link)
	}
	fmt.Fprintln(c.err, printable(fmt.Sprintf("Until %s, whoever has this link can change the card of %s and cancel it. Send it only to customer %s.", kst(link.ExpiresAt), s.Name, s.CustomerID)))
	fmt.Fprintln(c.out, printable(link.URL))
	return nil
}
