package billing

import (
	"cmp"
	"crypto/subtle"
	"errors"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// CardStatus is the status of a saved card. See cardLifecycle for how it changes.
type CardStatus string

// The statuses of a card.
const (
	CardPending CardStatus = "PENDING"
	CardActive  CardStatus = "ACTIVE"
	// CardFailed means that the registration failed, that a charge was declined permanently, that the billing key was
	// refused until a renewal had no tries left, or that the card's merchant account is gone.
	CardFailed  CardStatus = "FAILED"
	CardDeleted CardStatus = "DELETED"
)

// QueueCards is the queue of a card's scheduled work: expiry, retries of a registration or a deletion, the
// checks of a card that is on hold, and the updates of its subscriptions.
const QueueCards record.Queue = "cards"

// maxOpenCharges limits the size of a card's record.
const maxOpenCharges = 100

// CardState is the part of a card that the shop may see.
type CardState struct {
	CardID     string              `store:"id"`
	Reference  string              `store:"reference"`
	CustomerID string              `store:"customer"`
	Status     CardStatus          `store:"status"`
	Gateway    payment.GatewayName `store:"gateway"`
	Livemode   bool                `store:"live,omitempty"`
	ReturnURL  string              `store:"returnUrl,omitempty"`
	Details    *payment.Details    `store:"details,omitempty"`
	// SubscriptionID is set on a hosted card. See hostedcard.go.
	SubscriptionID string `store:"subscription,omitempty"`
	// Failure is the reason why the card is FAILED, or the gateway's error that showed its key to be deleted.
	Failure      *apperr.Reason `store:"failure,omitempty"`
	CreatedAt    time.Time      `store:"createdAt"`
	RegisteredAt time.Time      `store:"registeredAt,omitempty"`
	DeletedAt    time.Time      `store:"deletedAt,omitempty"`
	// DeletionReportedAt is when a webhook reported that the billing key was deleted. The webhook cannot be
	// verified. Only a charge can show whether the report is true.
	DeletionReportedAt time.Time `store:"reportedAt,omitempty"`
}

// Card is a buyer's card or bank account, saved at a gateway so that it can be charged later.
type Card struct {
	record.Header
	CardState

	CheckoutToken string `store:"token"`
	// Link is the token hash of the link with which a hosted card was made. It is empty for the card of a join.
	Link string `store:"link,omitempty"`
	// CustomerKey is random, or was imported with the billing key. The gateway requires it with every charge. So it
	// is stored, and never derived from other data.
	CustomerKey string `store:"customerKey"`
	// BillingKey is the secret that allows a charge. It is never shown or logged, and is erased on deletion.
	BillingKey string `store:"billingKey,omitempty"`
	// Merchant is the hash of the gateway keys that the card was created with, or of later keys that are proven to
	// belong to the same account. See [payment.Keys].
	Merchant string `store:"merchant,omitempty"`
	// Unproven is true for an imported key until it has paid. See cardimport.go.
	Unproven bool `store:"unproven,omitempty"`
	// KeyRefusedSince is the time of the first of the card's consecutive key errors. See keyerror.go.
	KeyRefusedSince time.Time `store:"keyRefusedSince,omitempty"`
	// HeldSince is when the card's hold began. See account.go. UnknownAt is the hash of keys that an operator
	// declared the card's own, and that did not know its billing key.
	HeldSince time.Time `store:"heldSince,omitempty"`
	UnknownAt string    `store:"unknownAt,omitempty"`
	// AuthKeyDigest is the hash of the first confirm's authKey. It distinguishes a retry of that confirm from
	// a different confirm.
	AuthKeyDigest string `store:"authDigest,omitempty"`
	// Issue is set while the request for a billing key has no known outcome.
	Issue *Issue `store:"issue,omitempty"`
	// OpenCharges lists the attempts whose outcome is unknown.
	OpenCharges []string `store:"openCharges,omitempty"`
	// TryAt is when to retry issuing or deleting the billing key at the gateway, or to look for the card's account.
	TryAt time.Time `store:"tryAt,omitempty"`
	// SyncAt and ResyncAt are when to update the card's subscriptions after a change of status. See cardsync.go.
	SyncAt   time.Time `store:"syncAt,omitempty"`
	ResyncAt time.Time `store:"resyncAt,omitempty"`

	// NewEvents are stored in the same write as the change that caused them.
	NewEvents []Event `store:"-"`
	// fault is set when move is asked for a change that cardLifecycle does not allow. Check returns it.
	fault error
}

// ID implements engine.Record.
func (c *Card) ID() string { return c.CardID }

// Clone implements engine.Record.
func (c *Card) Clone() *Card {
	clone := *c
	clone.Header, clone.OpenCharges, clone.NewEvents = c.Copy(), slices.Clone(c.OpenCharges), slices.Clone(c.NewEvents)
	clone.Issue = clonePointer(c.Issue)
	return &clone
}

// MarkStored implements engine.Record.
func (c *Card) MarkStored() { c.NewEvents = nil }

// Check implements engine.Record.
func (c *Card) Check(before *Card) error {
	switch {
	case c.fault != nil:
		return c.fault
	case c.CustomerKey != before.CustomerKey && !before.Unproven || c.CustomerID != before.CustomerID:
		return errors.New("the card changed its customer")
	case c.Status == CardActive && c.BillingKey == "":
		return errors.New("an active card has no billing key")
	case c.Status == CardActive && before.Status == CardFailed && !isAccountGone(before.Failure):
		return errors.New("a card that was declined or never registered would become active")
	case (c.Issue != nil || c.awaitsErasure()) && c.TryAt.IsZero():
		return errors.New("the card's issue or deletion is unfinished, and no try is planned")
	}
	return cardLifecycle.Check(before.Status, c.Status)
}

// Due returns the card's scheduled work.
func (c *Card) Due() record.Due {
	var due record.Due
	due.Set(QueueCards, c.WorkAt())
	due.Set(QueueCards, c.SyncAt)
	due.Set(record.QueueEvents, c.Outbox.NextTry())
	return due
}

// WorkAt returns when the card expires or the gateway is next to be called. It is zero if neither is planned.
func (c *Card) WorkAt() time.Time {
	switch {
	case c.Issue != nil || c.awaitsErasure() || c.AwaitsAccount():
		return c.TryAt
	case c.Status == CardPending:
		return c.CreatedAt.Add(registerWithin)
	}
	return time.Time{}
}

// AcceptsToken reports whether token is this card's checkout token.
func (c *Card) AcceptsToken(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(c.CheckoutToken)) == 1
}

// move changes the status, and emits the event that cardLifecycle gives for the change.
func (c *Card) move(to CardStatus, at clock.Moment) {
	event, err := cardLifecycle.Effect(c.Status, to)
	if err != nil {
		c.fault = cmp.Or(c.fault, err)
		return
	}
	// A shop's handler of card.registered starts a subscription, and a hosted card has its subscription already.
	if event == EventCardRegistered && c.SubscriptionID != "" {
		event = ""
	}
	if c.Status == CardActive || c.Status == CardFailed && to == CardActive {
		c.planSync(at)
	}
	c.Status = to
	// The shop gets no events about a card that was never registered.
	if event != "" && !c.RegisteredAt.IsZero() {
		c.emit(event, at)
	}
}

// fail marks an ACTIVE card FAILED.
func (c *Card) fail(why *apperr.Reason, at clock.Moment) {
	c.Failure = why
	c.move(CardFailed, at)
	c.closeAccountCases(at, nil)
	c.closeImportCase(at)
}

// CheckPaysFor returns nil if the card can be charged for that customer, or else an error that says why not.
func (c *Card) CheckPaysFor(customerID string) error {
	switch {
	case customerID == "":
		return apperr.Invalidf("cardId pays only its own customer's orders, and this order has no customerId")
	case customerID != c.CustomerID:
		return apperr.Invalidf("cardId is the card of another customer")
	case c.Status == CardPending:
		return apperr.Errorf(apperr.CodeCardUnusable, "the card is PENDING: the buyer has not finished registering it")
	case c.Status != CardActive:
		return apperr.Errorf(apperr.CodeCardUnusable, "the card is %s; the buyer must register another", c.Status)
	}
	return nil
}

// CheckMode refuses a card that was registered with test keys if the present keys are live.
func (c *Card) CheckMode(keys payment.Keys) error {
	if keys.Livemode && !c.Livemode {
		return apperr.Errorf(apperr.CodeCardUnusable, "the card was registered with test keys; the buyer must register another")
	}
	return nil
}

// BeginCharge records a charge as open. It runs before the first send and before every resend, so nothing is
// sent after the card is deleted.
func (c *Card) BeginCharge(o *payment.Order, a *payment.Attempt, at clock.Moment) error {
	switch err := c.CheckPaysFor(o.CustomerID); {
	case err != nil || slices.Contains(c.OpenCharges, a.PGOrderID):
		return err
	case len(c.OpenCharges) >= maxOpenCharges:
		return apperr.Errorf(apperr.CodeInProgress, "%d charges of this card are not settled; send this request again", maxOpenCharges)
	}
	c.OpenCharges = append(c.OpenCharges, a.PGOrderID)
	// A charge starts only at an account that serves the card, so a card_account case is obsolete.
	c.closeAccountCases(at, nil)
	return nil
}

// EndCharge removes a charge from the open charges. If the outcome shows that the card is permanently
// declined or that its key is deleted, the card becomes FAILED or DELETED. A decline must have been judged by
// [Card.JudgeDecline].
func (c *Card) EndCharge(a *payment.Attempt, at clock.Moment) {
	c.OpenCharges = slices.DeleteFunc(c.OpenCharges, func(id string) bool { return id == a.PGOrderID })
	switch {
	case c.Status != CardActive:
		// The card failed or was deleted while the charge was open.
	case a.Status == payment.AttemptCompleted:
		c.Unproven = false
		c.forgetKeyErrors(at)
		if a.StartedAt.After(c.DeletionReportedAt) {
			c.DeletionReportedAt = time.Time{} // a later charge was paid, so the report was wrong
		}
	case a.Merchant != c.Merchant:
		// These keys are not proven to be the card's own, so they cannot show that the card is dead.
		if a.Charge.KeyRefused {
			c.UnknownAt = a.Merchant
			c.hold(Account{Keys: a.Merchant, Standing: payment.StandingDeclared}, "attempt "+a.PGOrderID, at)
		}
	case a.Charge.Decline == payment.DeclineForGood:
		c.fail(a.Failure, at)
	case a.Charge.Decline == payment.DeclineKeyDeleted:
		c.Failure = a.Failure
		c.Delete(at)
		c.erase(at)
	default:
		c.followKeyError(a, at)
	}
}
