// Package actor identifies who is making a request: a buyer, the shop, a member of staff or hanbeon itself.
// The use cases take an [Actor] and do their own authorisation, so the permissions and the recorded name are
// the same through the API and the console.
package actor

import (
	"cmp"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
)

// Kind is the type of caller, as their credential shows it.
type Kind string

// The kinds of actor.
const (
	KindBuyer Kind = "buyer"
	KindShop  Kind = "shop"
	KindStaff Kind = "staff"
	KindSelf  Kind = "hanbeon"
)

// Actor is the caller of a use case. The zero value has no permissions.
type Actor struct {
	Kind Kind
	// token is a buyer's checkout token. It is not verified yet, because that needs the order.
	token string
	// name is the e-mail address of a member of staff, as verified at sign-in.
	name string
	role Role
	// refundLimit is nil for an actor who has no limit.
	refundLimit *money.Won
	// requester and approved are set while the actor approves that member's request for that amount.
	requester string
	approved  money.Won
}

var (
	// Shop is a caller who has sent the API key.
	Shop = Actor{Kind: KindShop}
	// Self is hanbeon's own background work.
	Self = Actor{Kind: KindSelf}
)

// Buyer returns the actor for a browser that has sent a checkout token.
func Buyer(token string) Actor { return Actor{Kind: KindBuyer, token: token} }

// Staff returns the actor for a signed-in member of the shop's staff.
func Staff(name string, role Role) Actor { return Actor{Kind: KindStaff, name: name, role: role} }

// Trusted reports whether the actor may read every order. The shop, its staff and hanbeon may, and a buyer
// may not.
func (a Actor) Trusted() bool { return a.May(Viewer) }

// May reports whether the actor has every permission of that role. The shop and hanbeon have all permissions.
func (a Actor) May(role Role) bool {
	return a.Kind == KindShop || a.Kind == KindSelf || a.Kind == KindStaff && a.role.includes(role)
}

// StaffAction returns the action as an entry for the staff action log, with the actor's verified name. It
// returns nil if the actor is not a member of staff.
func (a Actor) StaffAction(action Action) *Action {
	if a.Kind != KindStaff {
		return nil
	}
	action.By, action.RequestedBy = a.name, cmp.Or(action.RequestedBy, a.requester)
	return &action
}

// Token returns a buyer's checkout token, and "" for any other actor.
func (a Actor) Token() string { return a.token }

// Operator returns the name to record for a decision. For a member of staff that is their verified name, or the
// requester's name while they approve a request. For any other actor it is claimed, the unverified name that the
// request gave.
func (a Actor) Operator(claimed string) string { return cmp.Or(a.requester, a.name, claimed) }

// Require returns an "unauthorized" error for a buyer, and a "forbidden" error for a member of staff whose
// role lacks a permission of the given role.
func (a Actor) Require(role Role) error {
	switch {
	case !a.Trusted():
		return apperr.ErrUnauthorized
	case !a.May(role):
		return apperr.Errorf(apperr.CodeForbidden, "this needs the role %s", role)
	}
	return nil
}
