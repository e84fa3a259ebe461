package dynamo_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/dynamo"
	"hanbeon/tests/testkit"
)

// measuring notes the size of the largest item that is put, and stores nothing.
type measuring struct {
	dynamo.API
	largest int
}

func (m *measuring) PutItem(_ context.Context, in *dynamodb.PutItemInput, _ ...func(*dynamodb.Options)) (*dynamodb.PutItemOutput, error) {
	m.largest = max(m.largest, testkit.ItemSize(in.Item))
	return nil, nil
}

// If the largest order did not fit, an approval could be impossible to record.
func TestTheLargestItemsFit(t *testing.T) {
	t.Parallel()
	emoji := func(characters int) string { return strings.Repeat("😀", characters) }
	word, message := emoji(text.MaxWordBytes/4), emoji(text.MaxMessageBytes/4)
	reason := &apperr.Reason{Code: word, Message: message}
	order := filled[payment.Order]()
	order.Version = 2
	order.Reference, order.Name, order.ReturnURL, order.Metadata = emoji(128), emoji(100), emoji(1000), map[string]string{}
	for i := range 20 {
		order.Metadata[emoji(39)+string(rune('a'+i))] = emoji(500)
	}
	order.Buyer = payment.Contact{Name: strings.Repeat("𠀀", 99), Phone: "010-1234-5678", Email: emoji(99) + "@" + emoji(99)}.Conceal("key")
	a, r, c := order.Attempts[0], order.Refunds[0], order.Cases[0]
	id, cancelID := strings.Repeat("i", payment.MaxPrefix+len("-261231093000-1A2B_20_r100")), strings.Repeat("c", 64)
	a.PGOrderID, a.PrepareKey, a.PaymentKey, a.Method, a.ReceiptURL, a.Failure = id, emoji(128), strings.Repeat("k", 200), word, emoji(250), reason
	a.Account, a.Foreign = &payment.Account{BankCode: word, BankName: word, Number: word, SecretHash: id}, word
	a.Chosen = ""                         // an attempt with an account drops it, and any other is smaller
	a.Charge, a.Poll.Planned = nil, false // a charge has its id in place of the prepare key, and no account
	a.Session = nil                       // it is no larger than the receipt's URL, and such a gateway gives no receipt; see MaxSessionBytes
	a.IssuedAt = time.Time{}              // a gateway gives either a time of issue or a secret, whose hash is longer
	r.RefundID, r.PGOrderID, r.Ref, r.CancelID, r.Reason, r.Operator, r.Failure, r.Account = emoji(64), id, id, cancelID, emoji(200), emoji(64), reason, nil
	r.SentTo, r.Secret = "020:6789", "" // a settled refund keeps neither its account nor its hash of the secret key
	r.SendOnce = false                  // such a refund is never sent in the full form, or deferred
	imported := payment.Refund{
		RefundID: "gateway:" + cancelID, PGOrderID: id, Status: payment.RefundCompleted, Source: payment.SourceGateway, Amount: 1e9, TaxFree: 1e9,
		CancelID: cancelID, Reason: emoji(payment.MaxReasonBytes / 4), RequestedAt: start.Now, RefundedAt: start.Now,
	}
	c.Subject, c.Key, c.Detail, c.Resolution = id, id, message, &record.Resolution{Operator: emoji(64), Reason: emoji(200)}
	order.Attempts, order.Cases = slices.Repeat([]payment.Attempt{a}, payment.MaxAttempts), slices.Repeat([]payment.Case{c}, record.MaxCases)
	for i := 1; i < payment.MaxAttempts; i++ {
		// The most that stays of a deposit that was undone. A virtual account has no other details.
		ended := &order.Attempts[i]
		ended.Details, ended.LaterReceipt = &payment.Details{Kind: payment.MethodVirtualAccount}, nil
		ended.GatewayReceipt = &payment.GatewayReceipt{Status: payment.ReceiptIssued, Issued: 1e9, Excess: 1e9}
		ended.OwnReceipt = &payment.OwnReceipt{Standing: 1e9, CheckAt: start.Now}
		ended.Escrow = &payment.Escrow{Tracked: true, Status: payment.EscrowInProgress}
	}
	paid := &order.Attempts[0]
	paid.GatewayReceipt.Failure, paid.Escrow.Key = reason, a.PaymentKey
	paid.OwnReceipt.Latest.ID, paid.OwnReceipt.Latest.URL = emoji(64), emoji(250)
	// The charge itself counts towards the limit on observed entries.
	order.Refunds = append(slices.Repeat([]payment.Refund{r}, payment.MaxRefunds), slices.Repeat([]payment.Refund{imported}, payment.MaxObservedEntries-1)...)
	order.Outbox = slices.Repeat(order.Outbox, len(order.Refunds)+3*payment.MaxAttempts)

	// Besides the observed entries, each attempt can have a charge and its return.
	// A refund that was taken back has both an entry and a failure. Its correction counts as an observed entry.
	entry := payment.Entry{Kind: payment.EntryRefund, Amount: -1e9, TaxFree: -1e9, At: start.Now, PGOrderID: id, Sale: true}
	order.Entries = slices.Repeat(payment.Ledger{entry}, 2*payment.MaxAttempts)
	for _, refund := range order.Refunds {
		entry.RefundID, entry.TaxExempt, entry.Points = refund.RefundID, -1e9, -1e9
		order.Entries = append(order.Entries, entry)
	}

	client := new(measuring)
	store := &dynamo.Store{Client: client}
	require.NoError(t, over(store).Orders.Commit(t.Context(), write{Record: order, Before: &order}))
	difference := audit.Difference{Kind: audit.OnlyAtGateway, At: start.Now, PGOrderID: emoji(64), PaymentKey: a.PaymentKey, Reference: emoji(128), OrderName: emoji(100)}
	require.NoError(t, audit.Archive{Documents: over(store)}.SaveDifferences(t.Context(), filled[audit.Result](), 0, slices.Repeat([]audit.Difference{difference}, 200)))
	require.Less(t, client.largest, 400<<10)
	require.Greater(t, client.largest, 200<<10)
}

// A shop that accepts no event for twenty years must not keep a weekly renewal from being recorded.
func TestTheLargestSubscriptionFits(t *testing.T) {
	t.Parallel()
	s, client := sampleSubscription(), new(measuring)
	s.Version, s.Metadata = 2, map[string]string{}
	for i := range 20 {
		s.Metadata[strings.Repeat("😀", 39)+string(rune('a'+i))] = strings.Repeat("😀", 500)
	}
	s.Periods, s.Outbox = slices.Repeat([]billing.Period{{Number: 1000, OrderNo: strings.Repeat("n", 64), Paid: true}}, 120), slices.Repeat(s.Outbox, 2*52*20)
	s.Phases[0].Name, s.Requests[0] = strings.Repeat("😀", 100), billing.Request{ID: strings.Repeat("i", 38), Terms: strings.Repeat("t", 32), OrderNo: strings.Repeat("n", 64)}
	s.Phases, s.Requests, s.Join.ReturnURL = slices.Repeat(s.Phases, 40), slices.Repeat(s.Requests, 30), strings.Repeat("😀", 1000)
	require.NoError(t, over(&dynamo.Store{Client: client}).Subscriptions.Commit(t.Context(), engine.Write[*billing.Subscription]{Record: s}))
	require.Less(t, client.largest, 400<<10)
	require.Greater(t, client.largest, 100<<10)
}
