package importer

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/cmd/hanbeon/members"
	"hanbeon/shared/web/wire"
)

// Done counts what an import has changed.
type Done struct{ Imported, Corrected int }

// Import corrects the plan's cards, and then imports its members. If the stack refuses a row, as when its paidThrough
// has passed since the check, that is added to the file's problems and the other rows go on. Any other error stops the
// import. step is called after each card and member.
func (s *Stack) Import(ctx context.Context, file *members.File, plan Plan, step func()) (done Done, _ error) {
	var mu sync.Mutex
	record := func(row int, count *int, err error) error {
		refusal, isRefusal := errors.AsType[client.Refusal](err)
		// Only hanbeon's own refusals have a code. Any other, or a wrong API key, would refuse every row.
		if err != nil && (!isRefusal || refusal.Problem().Code == "" || refusal.Status == http.StatusUnauthorized) {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if isRefusal {
			detail := refusal.Problem().Detail
			field, _, _ := strings.Cut(detail, " ")
			file.Refuse(row, members.Field(field), detail)
		} else {
			*count++
			s.pace.speedUp()
		}
		step()
		return nil
	}

	err := each(ctx, plan.Corrections, func(ctx context.Context, c Correction) error {
		if err := s.pace.Wait(ctx); err != nil {
			return err
		}
		_, err := s.api.Do(ctx, http.MethodPost, "/cards/import", c.card, new(wire.Card))
		return record(c.row, &done.Corrected, err)
	})
	if err != nil || done.Corrected < len(plan.Corrections) {
		return done, err // a new subscription must not start on a card that still has the wrong keys
	}
	err = each(ctx, byCard(plan.New), func(ctx context.Context, sharing []members.Member) error {
		cardID := plan.cards[sharing[0].BillingKey]
		for _, m := range sharing {
			if err := record(m.Row, &done.Imported, s.importMember(ctx, m, &cardID)); err != nil {
				return err
			}
		}
		return nil
	})
	return done, err
}

// byCard groups the members that share a billing key, and keeps their order. A key can belong to one card only, so
// one worker imports the card and then each of its subscriptions.
func byCard(all []members.Member) (groups [][]members.Member) {
	groupOf := map[string]int{}
	for _, m := range all {
		i, seen := groupOf[m.BillingKey]
		if !seen {
			i = len(groups)
			groupOf[m.BillingKey] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], m)
	}
	return groups
}

// importMember creates the member's subscription. If cardID is empty, it first imports the card and sets cardID. A
// card that a crash leaves with no subscription is never charged, and the next run's check finds it.
func (s *Stack) importMember(ctx context.Context, m members.Member, cardID *string) error {
	if err := s.pace.Wait(ctx); err != nil {
		return err
	}
	if *cardID == "" {
		var card wire.Card
		if _, err := s.api.Do(ctx, http.MethodPost, "/cards/import", wire.ImportCard(m.CardTerms()), &card); err != nil {
			return err
		}
		*cardID = card.CardID
	}
	terms := onWire(m)
	_, err := s.api.Do(ctx, http.MethodPost, "/subscriptions", wire.CreateSubscription{
		Reference: terms.Reference, Product: terms.Product, CardID: *cardID, Amount: terms.Amount, TaxFree: terms.TaxFree, Name: terms.Name,
		Interval: terms.Interval, PaidThrough: terms.PaidThrough, BillingDay: terms.BillingDay,
	}, new(wire.Subscription))
	return err
}
