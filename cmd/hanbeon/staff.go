package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/web/wire"
)

type staffCmd struct {
	List    staffListCmd    `cmd:"" default:"withargs" help:"List the members."`
	Add     staffAddCmd     `cmd:"" help:"Add a member, or change their role or refund limit."`
	Remove  staffRemoveCmd  `cmd:"" help:"Shut a member out, from their next request on."`
	SignOut staffSignOutCmd `cmd:"" help:"End all of a member's sign-ins, and keep their role."`
}

// noLimit is how the absence of a refund limit is typed and shown.
const noLimit = "none"

type staffListCmd struct{ remote }

func (cmd staffListCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	var all wire.Members
	switch _, err := api.Do(ctx, http.MethodGet, "/staff", nil, &all); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, all.Members)
	case len(all.Members) == 0:
		fmt.Fprintln(c.out, "No members. Add one with hanbeon staff add EMAIL --role support.")
		return nil
	}
	rows := [][]string{{"EMAIL", "ROLE", "REFUND LIMIT", "ADDED (KST)", "LAST SIGN-IN (KST)"}}
	for _, m := range all.Members {
		signedIn := "never"
		if !m.SignedInAt.IsZero() {
			signedIn = kst(m.SignedInAt)
		}
		limit := noLimit
		if m.RefundLimit != nil {
			limit = m.RefundLimit.Grouped()
		}
		rows = append(rows, []string{m.Email, string(m.Role), limit, kst(m.AddedAt), signedIn})
	}
	table(c.out, rows...)
	return nil
}

// member is the argument that identifies the member of staff to change.
type member struct {
	Email string `arg:"" help:"The address that the member signs in with."`
	remote
}

// change posts to a route under /staff, and prints the outcome for the member.
func (m member) change(ctx context.Context, c *terminal, path string, body wire.ChangeMember, outcome func(wire.Member) string) error {
	api, err := m.connect(c)
	if err != nil {
		return err
	}
	var changed wire.Member
	body.Email, body.Operator = m.Email, c.userName()
	if _, err := api.Do(ctx, http.MethodPost, path, body, &changed); err != nil {
		return err
	}
	if m.JSON {
		return printJSON(c.out, changed)
	}
	fmt.Fprintln(c.out, printable(changed.Email), outcome(changed))
	return nil
}

type staffAddCmd struct {
	member
	Role        string `required:"" help:"viewer reads; accountant also reads statements; support reads and acts on orders and cases; finance does all."`
	RefundLimit string `placeholder:"WON" help:"The most that they may refund of one order without a second member, or none. Left out, it stays as it is."`
}

func (cmd staffAddCmd) Run(ctx context.Context, c *terminal) error {
	body := wire.ChangeMember{Role: actor.Role(strings.ToLower(strings.TrimSpace(cmd.Role)))}
	switch limit, isAmount := typed.Won(cmd.RefundLimit); {
	case isAmount:
		body.RefundLimit = &limit
	case strings.EqualFold(typed.Plain(cmd.RefundLimit), noLimit):
		body.NoRefundLimit = true
	case cmd.RefundLimit != "":
		return usageError{fmt.Errorf("--refund-limit must be a whole number of won, such as 100,000, or %s", noLimit)}
	}
	return cmd.change(ctx, c, "/staff", body, func(m wire.Member) string {
		outcome := "has the role " + string(m.Role) + ", and can sign in at /console."
		switch {
		case !actor.Staff(m.Email, m.Role).May(actor.Support):
			return outcome
		case m.RefundLimit == nil:
			return outcome + " They have no refund limit."
		}
		return outcome + " To refund more than " + m.RefundLimit.Grouped() + " won of one order, they need a second member's approval."
	})
}

type staffRemoveCmd struct{ member }

func (cmd staffRemoveCmd) Run(ctx context.Context, c *terminal) error {
	return cmd.change(ctx, c, "/staff/remove", wire.ChangeMember{}, func(wire.Member) string { return "is removed, and signed out everywhere." })
}

type staffSignOutCmd struct{ member }

func (cmd staffSignOutCmd) Run(ctx context.Context, c *terminal) error {
	return cmd.change(ctx, c, "/staff/sign-out", wire.ChangeMember{}, func(wire.Member) string { return "is signed out everywhere, and can sign in again." })
}
