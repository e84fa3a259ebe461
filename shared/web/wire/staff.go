package wire

import (
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/support/staff"
)

// Member is a member of staff. It never includes their sessions.
type Member struct {
	Email string `json:"email"`
	// Role is absent once the member is removed.
	Role       actor.Role `json:"role,omitempty"`
	AddedAt    time.Time  `json:"addedAt"`
	SignedInAt time.Time  `json:"signedInAt,omitzero"`
	// RefundLimit is absent if the member has no limit.
	RefundLimit *money.Won `json:"refundLimit,omitempty"`
}

// Members lists the members who have a role.
type Members struct {
	Members []Member `json:"members"`
}

// ChangeMember is the body of every POST under /staff. The role and the limit are used only when adding a member.
type ChangeMember struct {
	Email    string     `json:"email"`
	Role     actor.Role `json:"role,omitempty"`
	Operator string     `json:"operator,omitempty"`

	RefundLimit   *money.Won `json:"refundLimit,omitempty"`
	NoRefundLimit bool       `json:"noRefundLimit,omitempty"`
}

// FromMember converts a member of staff.
func FromMember(m *staff.Member) Member {
	return Member{Email: m.Email, Role: m.Role, AddedAt: local(m.AddedAt), SignedInAt: local(m.SignedInAt), RefundLimit: m.RefundLimit}
}
