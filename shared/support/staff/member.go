// Package staff stores the members of staff who may use the console, with their roles and sessions. It stores
// no passwords: the shop's OpenID Connect provider authenticates them.
package staff

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
)

// SessionLife is how long a session lasts. It is measured by [Staff.WallClock].
const SessionLife = 8 * time.Hour

const (
	// maxSessions limits the size of a member's record. One more sign-in ends the oldest session.
	maxSessions = 10
	// authAgeLeeway allows for a provider's times being whole seconds, and for its redirects.
	authAgeLeeway = 5 * time.Second
)

// Member is a member of staff who may use the console, or a removed member.
type Member struct {
	record.Header

	Email string `store:"email"`
	// Role is empty for a removed member. The record stays, because nothing is deleted from the table.
	Role    actor.Role `store:"role,omitempty"`
	AddedAt time.Time  `store:"addedAt"`
	// RefundLimit is the most that the member may refund of one order without a second member. nil means no limit.
	RefundLimit *money.Won `store:"refundLimit,omitempty"`
	// Issuer and Subject identify the person's account at the provider. They are stored at the first sign-in,
	// and later sign-ins must match. An e-mail address can be given to another person, but a subject cannot.
	Issuer     string    `store:"issuer,omitempty"`
	Subject    string    `store:"subject,omitempty"`
	SignedInAt time.Time `store:"signedInAt,omitempty"`
	Sessions   []Session `store:"sessions,omitempty"`
	// SignedOutAt is when the member last signed out, or was signed out. A later sign-in needs a later
	// authentication, so that the provider's cookie in that browser is not enough.
	SignedOutAt time.Time `store:"signedOutAt,omitempty"`
	// NeedsAuthAge is true once the provider has said when this member authenticated. A sign-in that does not
	// say so is then refused, because anybody at the browser can remove that question from the URL.
	NeedsAuthAge bool `store:"needsAuthAge,omitempty"`
}

// Session is one sign-in. Only a hash of its token is stored, so a copy of the table cannot be used to sign
// in.
type Session struct {
	Digest string    `store:"digest"`
	Until  time.Time `store:"until"`
}

// Identity is what the provider says about a person who has signed in there.
type Identity struct {
	Issuer, Subject, Email string
	EmailVerified          bool
	// EmailHostedElsewhere is true if the provider verified the address once, and does not know who owns it
	// today.
	EmailHostedElsewhere bool
	// AuthAge is how long ago the person authenticated, as with a password. It is nil if the provider did not say.
	AuthAge *time.Duration
}

// The reasons for which a sign-in is refused.
var (
	ErrUnverified        = errors.New("the provider has not verified the e-mail address")
	ErrNotMember         = errors.New("the e-mail address is no member's")
	ErrOtherSubject      = errors.New("the e-mail address first signed in from another account")
	ErrNotASCII          = errors.New("the e-mail address has a character that no member's address can have")
	ErrHostedElsewhere   = errors.New("the provider does not know who owns the e-mail address")
	ErrOldAuthentication = errors.New("the person has not authenticated since the member signed out")
)

// ID returns the member's e-mail address.
func (m *Member) ID() string { return m.Email }

// Clone returns a copy that can be changed without touching m.
func (m *Member) Clone() *Member {
	c := *m
	c.Header, c.Sessions = m.Copy(), slices.Clone(m.Sessions)
	return &c
}

// Check returns the first invariant that the member breaks.
func (m *Member) Check(*Member) error {
	if m.Role == "" && len(m.Sessions) > 0 {
		return errors.New("a removed member is signed in")
	}
	return nil
}

// Actor returns the actor to pass to a use case for this member.
func (m *Member) Actor() actor.Actor {
	return actor.Staff(m.Email, m.Role).WithRefundLimit(m.RefundLimit)
}

func digestOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func (s Session) matches(token string) bool {
	return subtle.ConstantTimeCompare([]byte(s.Digest), []byte(digestOf(token))) == 1
}

func (m *Member) signIn(who Identity, token string, now time.Time) error {
	switch {
	case m.Role == "":
		return ErrNotMember
	case m.Subject != "" && (m.Issuer != who.Issuer || m.Subject != who.Subject):
		return ErrOtherSubject
	case m.Subject == "" && who.EmailHostedElsewhere:
		// The address decides only the first sign-in. After that, the subject identifies the member.
		return ErrHostedElsewhere
	case !m.authenticatedSinceSignOut(who, now):
		return ErrOldAuthentication
	}
	m.Issuer, m.Subject, m.SignedInAt = who.Issuer, who.Subject, now
	m.NeedsAuthAge = m.NeedsAuthAge || who.AuthAge != nil
	m.Sessions = slices.DeleteFunc(m.Sessions, func(s Session) bool { return !now.Before(s.Until) })
	m.Sessions = append(m.Sessions, Session{digestOf(token), now.Add(SessionLife)})
	m.Sessions = m.Sessions[max(len(m.Sessions)-maxSessions, 0):]
	return nil
}

func (m *Member) authenticatedSinceSignOut(who Identity, now time.Time) bool {
	switch {
	case m.SignedOutAt.IsZero():
		return true
	case who.AuthAge == nil:
		return !m.NeedsAuthAge
	}
	return *who.AuthAge <= now.Sub(m.SignedOutAt)+authAgeLeeway
}

func (m *Member) signedIn(token string, now time.Time) bool {
	return slices.ContainsFunc(m.Sessions, func(s Session) bool { return s.matches(token) && now.Before(s.Until) })
}

// remove takes away the member's role, limit and sessions. It also clears the provider's account, so that the
// address can be added again for a different account.
func (m *Member) remove(now time.Time) {
	*m = Member{Header: m.Header, Email: m.Email, AddedAt: m.AddedAt, SignedOutAt: now}
}
