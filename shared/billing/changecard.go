package billing

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

var (
	cardUnusable = apperr.Reason{Code: "CARD_UNUSABLE", Message: "삭제되었거나 사용할 수 없는 카드입니다."}
	errCardLost  = apperr.Errorf(apperr.CodeCardUnusable, "the subscription has no card that can be charged; the buyer must register another")
)

// ChangeCard switches future charges to another card. If a period is owed, it is charged on the new card at
// once.
func (s *Subscription) ChangeCard(card *Card, at clock.Moment) error {
	if err := cmp.Or(s.checkNotEnded(at.Now), card.CheckPaysFor(s.CustomerID)); err != nil {
		return err
	}
	s.CardID, s.Livemode, s.CardChosenAt, s.CardLost = card.CardID, card.Livemode, at.Now, false
	if s.joiningOnPage() && s.Renewal.OpenCharge == "" {
		s.startJoin(at.Now)
	}
	s.Renewal.TryAt = later(s.dueAt(), at.Now)
	s.Renewal.GiveUpAt, s.Renewal.Retries = time.Time{}, 0
	s.emitUpdated(at)
	return nil
}

// UseChosenCard is [Subscription.ChangeCard] for a card that has just been registered for this subscription, and
// reports whether the subscription changed. chosenAt is when the member came back from the card's window.
//
// A registration can finish late. So the card is not used if another card has been chosen since.
func (s *Subscription) UseChosenCard(card *Card, chosenAt time.Time, at clock.Moment) bool {
	if chosenAt.Before(s.CardChosenAt) || s.ChangeCard(card, at) != nil {
		return false
	}
	s.CardChosenAt = chosenAt
	return true
}

// FollowCard records that the subscription's card can no longer be charged, or can be charged again. It reports
// whether the subscription changed. The subscription goes on until its next charge finds no card.
func (s *Subscription) FollowCard(card *Card, at clock.Moment) bool {
	lost := card.Status != CardActive
	if s.CardID != card.CardID || s.CardLost == lost || s.Status() == Ended {
		return false
	}
	s.CardLost = lost
	s.emitUpdated(at)
	return true
}
