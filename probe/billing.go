package probe

import (
	"context"
	"fmt"

	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// The assumptions of G10, and what the gateways' documents leave open about billing.
var (
	cardReadable = question{id: "card_readable", claim: "A card is issued a billing key, and a charge's reply proves the payment",
		ifBroken: "No card could be saved or charged. Check that this MID is contracted for billing."}
	chargeLookUp = question{id: "charge_look_up", claim: "A look-up by order id tells the truth about a charge",
		ifBroken: "A charge whose reply was lost would be taken for unpaid, and made again." + doNotGoLive}
	chargedOnce = question{id: "charged_once", claim: "An order id is charged at most once",
		ifBroken: "A resend could charge the buyer twice." + doNotGoLive}
	keyDeleted = question{id: "key_deleted", claim: "A deleted billing key charges nothing",
		ifBroken: "A card that a buyer has deleted would stay chargeable at the gateway, though hanbeon would not charge it."}
	repeatedIssue  = question{id: "repeated_issue", claim: "A repeated issue gives the same billing key"}
	repeatedCharge = question{id: "repeated_charge", claim: "A repeated charge is replayed under its idempotency key"}
)

const mustRegisterAgain = "A buyer whose registration loses its reply must register again."

// RunBilling is [Run] for the account that saves cards, whose keys the options must have.
func RunBilling(ctx context.Context, options Options) Report {
	p := newProber(options)
	p.report = newReport(options.Driver.Name(), []question{cardReadable, chargeLookUp, chargedOnce, keyDeleted, repeatedIssue, repeatedCharge})
	p.report.Billing = true
	p.run(ctx, p.tryKeys, p.tryCard)
	return p.report
}

func (p *prober) tryCard(ctx context.Context) error {
	g := p.gateway.(gateway.Biller)
	card := &billing.Card{CardState: billing.CardState{CardID: p.id + "-card"}, CustomerKey: fmt.Sprintf("probe_%016x", p.Host.Random())}
	auth, err := p.Buyer.SaveCard(ctx, func(returnURL string) gateway.CardWindow { return g.CardWindow(card.CustomerKey, returnURL) })
	if err != nil {
		return err
	}
	card.Issue = &billing.Issue{AuthKey: auth.AuthKey}
	issue := func() (issued billing.Issued) {
		issued.Answer = p.call(context.WithoutCancel(ctx), func(ctx context.Context) payment.Answer { issued = g.Issue(ctx, card); return issued.Answer })
		return issued
	}
	first := issue()
	card.BillingKey = first.BillingKey
	if first.Verdict != payment.Found {
		if first.Verdict == payment.Refused {
			p.fail(cardReadable, "the issue got %s", said(first.Answer))
		}
		return fmt.Errorf("the issue got %s", said(first.Answer))
	}
	defer p.tryDeletion(context.WithoutCancel(ctx), g, card)

	switch again := issue(); {
	case again.BillingKey == card.BillingKey:
		p.hold(repeatedIssue, "it did")
	case again.Verdict == payment.Found:
		p.note(repeatedIssue, "it gave a second billing key",
			"If a registration loses its reply, hanbeon stores the second key, and the first stays at the gateway.")
		// Go on with the second key, as hanbeon would.
		defer p.deleteKey(context.WithoutCancel(ctx), g, new(*card))
		card.BillingKey = again.BillingKey
	case again.IsError():
		p.noteOther(repeatedIssue, again.Answer, "it got "+said(again.Answer), mustRegisterAgain)
	default:
		p.skip(repeatedIssue, "it got %s", said(again.Answer))
	}
	return p.tryCharge(ctx, g, card)
}

func (p *prober) newCharge() *testPayment {
	t := &testPayment{orderID: fmt.Sprint(p.id, "-", len(p.payments)+1)}
	p.payments = append(p.payments, t)
	return t
}

// charge waits for the reply even after Ctrl-C. Otherwise the money could move after the clean-up.
func (p *prober) charge(ctx context.Context, g gateway.Biller, card *billing.Card, t *testPayment) payment.Answer {
	started := p.Host.Now()
	answer := p.ask(context.WithoutCancel(ctx), t, func(ctx context.Context) payment.Answer {
		return g.Charge(ctx, card, &payment.Order{Name: "hanbeon probe", Amount: price}, t.orderID)
	})
	if answer.Verdict == payment.Unknown && !answer.IsError() {
		t.mayLandUntil = started.Add(callTimeout)
	}
	return answer
}

func (p *prober) tryCharge(ctx context.Context, g gateway.Biller, card *billing.Card) error {
	t := p.newCharge()
	byOrderID := func(wanted func(payment.Answer) bool) payment.Answer {
		return p.lookUpBy(ctx, t, gateway.Query{PGOrderID: t.orderID}, wanted)
	}
	if before := byOrderID(answered); before.Verdict != payment.NotFound {
		if before.IsError() {
			p.fail(chargeLookUp, "before the charge it got %s", said(before))
		}
		return fmt.Errorf("a look-up by order id got %s", said(before))
	}
	charged := p.charge(ctx, g, card, t)
	switch {
	case charged.Verdict != payment.Found:
		return fmt.Errorf("the charge got %s", said(charged))
	case !holds(price)(charged) || charged.Payment.PGOrderID != t.orderID:
		p.fail(cardReadable, "the charge got %s", said(charged))
		return nil
	}
	p.hold(cardReadable, "%d won was charged", price)
	switch after := byOrderID(holds(price)); {
	case holds(price)(after):
		p.hold(chargeLookUp, "it found nothing before the charge, and the payment after it")
	case answered(after):
		p.fail(chargeLookUp, "after the charge it got %s", said(after))
	}

	payments := len(p.payments)
	replayed := p.charge(ctx, g, card, t)
	p.recorder.dropNextIdempotencyKey()
	switch anew := p.charge(ctx, g, card, t); {
	case len(p.payments) > payments:
		p.fail(chargedOnce, "a repeat made a second payment")
	case anew.IsError() || anew.Verdict == payment.Found:
		p.hold(chargedOnce, "a repeat with no idempotency key got %s", said(anew))
	}
	if replayed.IsError() {
		p.noteOther(repeatedCharge, replayed, "it got "+said(replayed), "After a lost reply, hanbeon looks the charge up.")
	} else if replayed.Verdict == payment.Found {
		p.hold(repeatedCharge, "it was")
	}
	return nil
}

func (p *prober) deleteKey(ctx context.Context, g gateway.Biller, card *billing.Card) payment.Answer {
	return p.call(ctx, func(ctx context.Context) payment.Answer { return g.DeleteKey(ctx, card) })
}

func (p *prober) tryDeletion(ctx context.Context, g gateway.Biller, card *billing.Card) {
	if deleted := p.deleteKey(ctx, g, card); deleted.Verdict != payment.Found {
		p.skip(keyDeleted, "the deletion got %s", said(deleted))
		return
	}
	switch answer := p.charge(ctx, g, card, p.newCharge()); answer.Verdict {
	case payment.Found:
		p.fail(keyDeleted, "a charge after the deletion got %s", said(answer))
	case payment.Refused:
		p.hold(keyDeleted, "a charge after the deletion got %s", said(answer))
	default:
		p.skip(keyDeleted, "a charge after the deletion got %s", said(answer))
	}
}
