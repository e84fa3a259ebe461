package staff

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/engine"
)

// Kind describes how a member of staff is stored.
var Kind = &engine.Kind[*Member]{
	Name: "MEMBER",
	New:  func() *Member { return new(Member) },
	// The last release would ignore a refund limit. It cannot read format 2, so it shuts such a member out instead.
	Format: 2,
	FormatOf: func(m *Member) int64 {
		if m.RefundLimit != nil {
			return 2
		}
		return 1
	},
	Listing: func(m *Member) engine.Listing {
		if m.Role == "" {
			return engine.Listing{}
		}
		return engine.Listing{List: membersList, Position: engine.Position{At: m.AddedAt, RecordID: m.Email}}
	},
}

// membersList has the members who have a role, by when they were added.
var membersList = engine.Partition{Name: "MEMBER"}

// maxListed is far more members than any shop has, so that the list needs no pagination.
const maxListed = 10_000

// Staff runs the use cases for members, their sessions and the staff action log.
type Staff struct {
	Members *engine.Table[*Member]
	// WallClock returns the real time. Sessions expire by it, so moving the sandbox's clock signs nobody out.
	WallClock func() time.Time
}

func (s Staff) now() time.Time { return s.WallClock().UTC().Truncate(time.Millisecond) }

// getOrNew returns the member with that address, who may have been removed. For an unknown address it returns a
// new member with version 0, which is not stored yet.
func (s Staff) getOrNew(ctx context.Context, address string) (*Member, error) {
	email, err := parseTypedEmail(address)
	if err != nil {
		return nil, err
	}
	m, err := s.Members.Get(ctx, email)
	if errors.Is(err, engine.ErrNotFound) {
		return &Member{Email: email}, nil
	}
	return m, err
}

// Change names the member to change, and the operator who asks for it. The operator's name is not verified.
type Change struct {
	Email, Operator string
	// RefundLimit sets the member's limit in [Staff.SetRole], and NoRefundLimit lifts it. With neither, the limit stays,
	// so that a change of role cannot lift a limit by accident.
	RefundLimit   *money.Won
	NoRefundLimit bool
}

func (c Change) checkLimit() error {
	switch {
	case c.RefundLimit == nil:
		return nil
	case c.NoRefundLimit:
		return apperr.Invalidf("refundLimit and noRefundLimit cannot both be given")
	case *c.RefundLimit < 0 || *c.RefundLimit > money.MaxAmount:
		return apperr.Invalidf("refundLimit must be a whole number of won from 0 to %d", money.MaxAmount)
	}
	return nil
}

const maxOperator = 64

// change applies a change to a member and logs the action. It requires the API key, so that no member can
// raise their own role.
func (s Staff) change(ctx context.Context, by actor.Actor, c Change, action actor.Action, decide engine.Change[*Member]) (*Member, error) {
	if by.Kind != actor.KindShop {
		return nil, apperr.ErrUnauthorized
	}
	m, err := s.getOrNew(ctx, c.Email)
	if err != nil {
		return nil, err
	}
	m, err = s.Members.Update(ctx, m, engine.Options{}, func(m *Member, at clock.Moment) error {
		// Nobody has verified the operator's name, so the log marks it as coming with the API key.
		action.At, action.Subject, action.By = at.Now, m.Email, text.OneLine("API key "+text.Truncate(c.Operator, maxOperator))
		m.NewAction = &action
		return decide(m, at)
	})
	if errors.Is(err, engine.ErrStale) {
		return nil, apperr.Errorf(apperr.CodeInProgress, "another request has just added this member; send this one again")
	}
	return m, err
}

// SetRole adds a member, or changes a member's role and refund limit. Both apply from the member's next request.
func (s Staff) SetRole(ctx context.Context, by actor.Actor, c Change, role actor.Role) (*Member, error) {
	if !slices.Contains(actor.Roles(), role) {
		return nil, apperr.Invalidf("role must be one of %v", actor.Roles())
	}
	if err := c.checkLimit(); err != nil {
		return nil, err
	}
	return s.change(ctx, by, c, actor.Action{Kind: actor.ActionSetRole, Part: string(role)}, func(m *Member, at clock.Moment) error {
		limit := cmp.Or(c.RefundLimit, m.RefundLimit)
		if c.NoRefundLimit {
			limit = nil
		}
		if m.Role == role && reflect.DeepEqual(m.RefundLimit, limit) {
			return engine.ErrUnchanged
		}
		if m.Role == "" {
			m.AddedAt = at.Now
		}
		m.Role, m.RefundLimit = role, limit
		m.NewAction.RefundLimit = limit
		return nil
	})
}

var errNoMember = apperr.Errorf(apperr.CodeNotFound, "no member has had that e-mail address")

// Remove takes away a member's access, from their next request. It is idempotent.
func (s Staff) Remove(ctx context.Context, by actor.Actor, c Change) (*Member, error) {
	return s.change(ctx, by, c, actor.Action{Kind: actor.ActionRemoveMember}, func(m *Member, _ clock.Moment) error {
		switch {
		case m.Version == 0:
			return errNoMember
		case m.Role == "":
			return engine.ErrUnchanged
		}
		m.remove(s.now())
		return nil
	})
}

// EndSessions signs a member out on every device, for example after a laptop is lost.
func (s Staff) EndSessions(ctx context.Context, by actor.Actor, c Change) (*Member, error) {
	return s.change(ctx, by, c, actor.Action{Kind: actor.ActionEndSessions}, func(m *Member, _ clock.Moment) error {
		if m.Version == 0 {
			return errNoMember
		}
		m.Sessions, m.SignedOutAt = nil, s.now()
		return nil
	})
}

// MayRefundSince reports whether a member may refund, and has not been removed since a time.
func (s Staff) MayRefundSince(ctx context.Context, email string, since time.Time) (bool, error) {
	m, err := s.getOrNew(ctx, email)
	return err == nil && m.Actor().May(actor.Support) && !m.AddedAt.After(since), err
}

// List returns the members who have not been removed, in the order in which they were added.
func (s Staff) List(ctx context.Context, by actor.Actor) ([]*Member, error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, err
	}
	all, _, err := s.Members.List(ctx, engine.Query{Index: engine.ListIndex, Partitions: []engine.Partition{membersList}, Span: engine.Span{Limit: maxListed}})
	return slices.DeleteFunc(all, func(m *Member) bool { return m.Role == "" }), err
}
