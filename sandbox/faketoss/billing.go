package faketoss

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"hanbeon/sandbox/fakepg"
)

// The keys of the simulated merchant's second account. Either account can save cards,
// and neither sees the other's cards, payments or lists.
const (
	BillingClientKey = "test_ck_hanbeon_sandbox_billing"
	BillingSecretKey = "test_sk_hanbeon_sandbox_billing"
)

// What Toss's documents leave open about billing. With none set, the other answer holds.
const (
	// ExpiresAuthKeys refuses an authKey after ten minutes.
	ExpiresAuthKeys fakepg.Quirk = "expires_auth_keys"
	// ReissuesAuthKeys answers a spent authKey with the same billing key, not with an error.
	ReissuesAuthKeys fakepg.Quirk = "reissues_auth_keys"
	// ForgetsIssues and ForgetsCharges replay no reply under an Idempotency-Key.
	ForgetsIssues  fakepg.Quirk = "forgets_issues"
	ForgetsCharges fakepg.Quirk = "forgets_charges"
	// KeepsDeclinedOrderIDs refuses an order id that was declined before.
	KeepsDeclinedOrderIDs fakepg.Quirk = "keeps_declined_order_ids"
	// RefusesRunningOrderIDs refuses one whose first charge is still running. Otherwise the two race.
	RefusesRunningOrderIDs fakepg.Quirk = "refuses_running_order_ids"
	// ShowsRunningCharges answers their look-up with IN_PROGRESS, and ShowsDeclinedCharges with ABORTED, not with 404.
	ShowsRunningCharges  fakepg.Quirk = "shows_running_charges"
	ShowsDeclinedCharges fakepg.Quirk = "shows_declined_charges"
	// NotifiesDeclines sends a webhook for a declined charge.
	NotifiesDeclines fakepg.Quirk = "notifies_declines"
	// RepeatsDeletion answers a second deletion with 200.
	RepeatsDeletion fakepg.Quirk = "repeats_deletion"
	// DeletesForAnyAccount deletes a key for the merchant's other account too.
	DeletesForAnyAccount fakepg.Quirk = "deletes_for_any_account"
	// NotifiesOwnDeletion sends BILLING_DELETED after the merchant's own deletion.
	NotifiesOwnDeletion fakepg.Quirk = "notifies_own_deletion"
	// KeepsReissuedCards lets the key of a card that its issuer has replaced go on working.
	KeepsReissuedCards fakepg.Quirk = "keeps_reissued_cards"
	// DelaysNewAccounts refuses the charges of a bank account for its first 12 hours.
	DelaysNewAccounts fakepg.Quirk = "delays_new_accounts"
	// ReceiptsAccounts issues a cash receipt for such a charge.
	ReceiptsAccounts fakepg.Quirk = "receipts_accounts"
	// OneMerchant makes the two pairs of keys those of one account.
	OneMerchant fakepg.Quirk = "one_merchant"
)

func billingQuirks() []fakepg.Quirk {
	return []fakepg.Quirk{
		ExpiresAuthKeys, ReissuesAuthKeys, ForgetsIssues, ForgetsCharges, KeepsDeclinedOrderIDs, RefusesRunningOrderIDs, ShowsRunningCharges,
		ShowsDeclinedCharges, NotifiesDeclines, RepeatsDeletion, DeletesForAnyAccount, NotifiesOwnDeletion, KeepsReissuedCards, DelaysNewAccounts,
		ReceiptsAccounts, OneMerchant,
	}
}

// Reissued is the code that a card declines with once its issuer has replaced it.
const Reissued = "REISSUED"

// Rotated returns the nth reissue of a secret key, which opens the same account.
func Rotated(secretKey string, n int) string { return secretKey + rotatedMark + strconv.Itoa(n) }

const rotatedMark = "_rotated"

// merchantOf returns the account that a secret key opens.
func merchantOf(g *fakepg.Gateway, secretKey string) (merchant string, known bool) {
	secretKey, _, _ = strings.Cut(secretKey, rotatedMark)
	if secretKey == BillingSecretKey && !g.Has(OneMerchant) {
		return "billing", true
	}
	return "", secretKey == SecretKey || secretKey == WidgetSecretKey || secretKey == BillingSecretKey
}

// validCustomerKey is the rule of Toss's browser SDK.
var validCustomerKey = regexp.MustCompile(`^[A-Za-z0-9_=.@-]{2,50}$`).MatchString

var validOrderID = regexp.MustCompile(`^[A-Za-z0-9_-]{6,64}$`).MatchString

const billingPath = "/v1/billing/"

// parseBilling reads a request under [billingPath]. rest is what follows in its path.
func parseBilling(g *fakepg.Gateway, method, rest, merchant string, req request) fakepg.Call {
	switch {
	case method == http.MethodDelete:
		return fakepg.Call{Op: fakepg.OpDeleteKey, Do: func() fakepg.Reply { return deleteKey(g, rest, merchant) }}
	case method != http.MethodPost:
		return fakepg.Call{Do: func() fakepg.Reply { return fail("NOT_FOUND") }}
	case rest == "authorizations/issue":
		return fakepg.Call{Op: fakepg.OpIssue, Do: func() fakepg.Reply { return issue(g, merchant, req) }, Declined: fail}
	}
	c := &charge{Gateway: g, billingKey: rest, merchant: merchant, req: req}
	return fakepg.Call{
		Op: fakepg.OpCharge, OrderID: req.OrderID,
		Begin: c.begin, Do: func() fakepg.Reply { return c.finish("") }, Declined: c.finish, Failed: func(string) { c.drop() },
	}
}

func issue(g *fakepg.Gateway, merchant string, req request) fakepg.Reply {
	switch card := g.Card(req.AuthKey); {
	case req.AuthKey == "" || req.CustomerKey == "":
		return fail("INVALID_REQUEST")
	case card.AuthKey != req.AuthKey, g.Has(ExpiresAuthKeys) && g.Now().Sub(card.AuthorizedAt) > 10*time.Minute:
		return fail("NOT_FOUND_BILLING")
	case card.CustomerKey != req.CustomerKey:
		return fail("NOT_MATCHES_CUSTOMER_KEY")
	}
	card, issued := g.IssueKey(req.AuthKey, merchant)
	if !issued && (!g.Has(ReissuesAuthKeys) || card.Merchant != merchant) {
		return fail("INVALID_BILLING_AUTH")
	}
	shown := object{
		"mId": "sandbox", "customerKey": card.CustomerKey, "authenticatedAt": stamp(card.AuthorizedAt), "billingKey": card.BillingKey,
		"method": "카드", "cardCompany": "신한", "cardNumber": cardNumber,
		"card": object{"issuerCode": "41", "acquirerCode": "41", "number": cardNumber, "cardType": "신용", "ownerType": "개인"},
	}
	switch {
	case card.Method == fakepg.Transfer:
		shown["method"], shown["card"], shown["cardCompany"], shown["cardNumber"] = "계좌이체", nil, nil, nil
		shown["transfers"] = []object{{"bankName": "국민", "bankAccountNumber": "123***789"}}
	case g.Has(OldAPIVersion):
		delete(shown, "card")
	}
	return g.OK(shown)
}

// charge is one request to charge a saved card, from when it arrives until it is answered.
type charge struct {
	*fakepg.Gateway
	billingKey, merchant string
	req                  request

	// refusal is set if the request never reaches the card's issuer.
	refusal        string
	begun, earlier fakepg.Payment
}

func (c *charge) begin() {
	card, req := c.Card(c.billingKey), c.req
	switch {
	case !validOrderID(req.OrderID) || req.OrderName == "" || utf8.RuneCountInString(req.OrderName) > 100 || req.TaxFree < 0 || req.TaxFree > req.Amount:
		c.refusal = "INVALID_REQUEST"
	case card.BillingKey != c.billingKey || card.Merchant != c.merchant:
		c.refusal = "INVALID_BILL_KEY_REQUEST"
	case card.Deleted:
		c.refusal = "ALREADY_REMOVED_BILLING_KEY"
	case card.CustomerKey != req.CustomerKey:
		c.refusal = "NOT_MATCHES_CUSTOMER_KEY"
	case req.Amount < minimum(card.Method):
		c.refusal = "BELOW_MINIMUM_AMOUNT"
	default:
		c.begun, c.earlier = c.BeginCharge(fakepg.Purchase{
			OrderID: req.OrderID, Amount: req.Amount, TaxFree: req.TaxFree, Method: card.Method, CashReceipt: c.Has(ReceiptsAccounts),
			Merchant: c.merchant, CustomerKey: card.CustomerKey, OrderName: req.OrderName,
		})
	}
	switch was := c.earlier.Status; {
	case was == fakepg.Paid, was == fakepg.Declined && c.Has(KeepsDeclinedOrderIDs), was == fakepg.Authenticated && c.Has(RefusesRunningOrderIDs):
		c.drop()
		c.refusal = "DUPLICATED_ORDER_ID"
	}
}

func (c *charge) drop() {
	if c.refusal == "" {
		c.DropCharge(c.begun, c.earlier)
	}
}

// finish asks the card's issuer, unless a fault has it decline with a code.
func (c *charge) finish(code string) fakepg.Reply {
	if c.refusal != "" {
		return fail(c.refusal)
	}
	if code = cmp.Or(code, c.declineCode()); code != "" {
		_ = c.Decline(c.begun.Key, code) // nothing else knows its key, so it cannot have been approved
		if p, _ := c.Payment(c.begun.Key); c.Has(NotifiesDeclines) {
			c.Send(statusChanged(c.Gateway, p, c.Now()))
		}
		return fail(code)
	}
	p, err := c.Approve(c.begun.Key, c.req.OrderID, c.req.Amount)
	if errors.Is(err, fakepg.ErrOrderUsed) {
		c.drop()
		return fail("DUPLICATED_ORDER_ID")
	}
	return c.OK(show(c.Gateway, p))
}

func (c *charge) declineCode() string {
	switch card := c.Card(c.billingKey); {
	case card.Declines == Reissued && c.Has(KeepsReissuedCards):
		return ""
	case card.Declines == Reissued:
		return "INVALID_CARD_NUMBER"
	case card.Method == fakepg.Transfer && c.Has(DelaysNewAccounts) && c.Now().Sub(card.AuthorizedAt) < 12*time.Hour:
		return "RESTRICTED_TRANSFER_ACCOUNT"
	default:
		return card.Declines
	}
}

// lookUpOrder finds the approved payment under an order id. Only a quirk makes it show a running or declined charge.
func lookUpOrder(g *fakepg.Gateway, orderID, merchant string) fakepg.Reply {
	p, err := g.ApprovedFor(orderID)
	charge := g.ChargeFor(orderID)
	showsRunning := charge.Status == fakepg.Authenticated && g.Has(ShowsRunningCharges)
	showsDeclined := charge.Status == fakepg.Declined && g.Has(ShowsDeclinedCharges)
	if err != nil && (showsRunning || showsDeclined) {
		p = charge
	}
	return lookUp(g, p.Key, merchant) // if there is no payment, the empty key finds nothing
}

func deleteKey(g *fakepg.Gateway, billingKey, merchant string) fakepg.Reply {
	card := g.Card(billingKey)
	switch {
	case card.BillingKey != billingKey || card.Merchant != merchant && !g.Has(DeletesForAnyAccount):
		return fail("INVALID_BILL_KEY_REQUEST")
	case card.Deleted && !g.Has(RepeatsDeletion):
		return fail("NOT_FOUND_BILLING")
	}
	g.DeleteKey(billingKey)
	if !card.Deleted && g.Has(NotifiesOwnDeletion) {
		g.Send(BillingDeleted(billingKey, g.Now()))
	}
	return fakepg.Reply{Status: http.StatusOK}
}
