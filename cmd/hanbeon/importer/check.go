package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"hanbeon/cmd/hanbeon/members"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

// Plan is what is left to import.
type Plan struct {
	Livemode        bool
	AlreadyImported int
	// New is sorted by first charge. The members whose date is nearest go first, before that date can pass.
	New []members.Member
	// Corrections has a request for each card that was imported with other keys.
	Corrections []Correction

	// cards has the ids of the cards that the stack already has, by billing key.
	cards map[string]string
}

// Correction replaces a card's keys with those of a row.
type Correction struct {
	row  int
	card wire.ImportCard
}

// batch is the members of one request, and the stack's answer.
type batch struct {
	members []members.Member
	body    wire.CheckImport
	answer  wire.ImportCheck
}

// Check asks the stack about each valid row, and adds what it finds to the file's problems and notes. It imports
// nothing. checked is called concurrently, with a number of rows.
func (s *Stack) Check(ctx context.Context, file *members.File, replaceKeys bool, checked func(rows int)) (Plan, error) {
	batches := batchesOf(file.Members)
	err := each(ctx, batches, func(ctx context.Context, b *batch) error {
		if err := s.pace.Wait(ctx); err != nil {
			return err
		}
		b.body.ReplaceKeys = replaceKeys
		resp, err := s.api.Do(ctx, http.MethodPost, "/imports/check", b.body, &b.answer)
		switch {
		case resp.Status == http.StatusNotFound:
			return errors.New("the stack has no route for imports; check its URL, and deploy this release first")
		case err == nil && len(b.answer.Members) != len(b.members):
			return fmt.Errorf("%s does not answer like hanbeon", s.api.URL)
		}
		checked(len(b.members))
		return err
	})
	if err != nil {
		return Plan{}, err
	}
	return planOf(file, batches), nil
}

// planOf sorts the members by the stack's answers, and adds the problems in those answers to the file.
func planOf(file *members.File, batches []*batch) Plan {
	plan := Plan{cards: map[string]string{}}
	inFile, hasOthers, firstOnCard := map[string]bool{}, map[int]bool{}, map[string]members.Member{}
	for _, m := range file.Members {
		inFile[m.Reference] = true
	}
	for _, b := range batches {
		plan.Livemode = b.answer.Livemode
		for i, m := range b.members {
			answer := b.answer.Members[i]
			for _, problem := range answer.Problems {
				file.Refuse(m.Row, members.Field(problem.Field), problem.Detail)
			}
			if answer.CardID != "" && len(answer.Problems) == 0 {
				if first, shared := firstOnCard[answer.CardID]; !shared {
					firstOnCard[answer.CardID] = m
					plan.useCard(m, answer)
				} else if first.BillingKey != m.BillingKey {
					file.Refuse(m.Row, members.BillingKey, fmt.Sprintf("billingKey differs from row %d, but both were imported onto card %s, which can have one key", first.Row, answer.CardID))
				}
			}
			if answer.SubscriptionID != "" {
				plan.AlreadyImported++
			} else if len(answer.Problems) == 0 {
				plan.New = append(plan.New, m)
				hasOthers[m.Row] = slices.ContainsFunc(answer.OtherReferences, func(reference string) bool { return !inFile[reference] })
			}
		}
	}
	file.NoteRows("The customer has a subscription on the stack that is not in this file, and will pay for both.",
		func(m members.Member) bool { return hasOthers[m.Row] })
	slices.SortStableFunc(plan.New, func(a, b members.Member) int { return a.PaidThrough.Compare(b.PaidThrough) })
	return plan
}

// useCard records the card that the stack already has for a member, and the correction of its keys if it needs one.
func (p *Plan) useCard(m members.Member, answer wire.MemberCheck) {
	p.cards[m.BillingKey] = answer.CardID
	if answer.ReplaceKeysOf != "" {
		card := wire.ImportCard(m.CardTerms())
		card.Reference, card.ReplaceKeys = answer.ReplaceKeysOf, true
		p.Corrections = append(p.Corrections, Correction{m.Row, card})
	}
}

// batchesOf divides the valid members into requests that are within the route's limits.
func batchesOf(all []members.Member) (batches []*batch) {
	room := 0
	for _, m := range all {
		if m.Invalid {
			continue
		}
		entry := onWire(m)
		encoded, _ := json.Marshal(entry) // strings and numbers cannot fail
		size := len(encoded) + len(",")
		if size > room || len(batches[len(batches)-1].members) == billing.MaxImportCheck {
			batches, room = append(batches, new(batch)), httpapi.MaxBody-len(`{"members":[],"replaceKeys":true}`)
		}
		b := batches[len(batches)-1]
		b.members, b.body.Members = append(b.members, m), append(b.body.Members, entry)
		room -= size
	}
	return batches
}
