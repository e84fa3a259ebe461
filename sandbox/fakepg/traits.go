package fakepg

// Traits say what a gateway can do, and which known limits apply to it. The simulator reads them from the simulated
// gateway. It must not ask the adapter, because the adapter is what it judges.
type Traits struct {
	// Begins is set if a payment begins with a call by the merchant. That call gives the payment its key, and fixes
	// its order id and amounts, so the buyer can change none of them.
	Begins bool
	// AuthorizationField names the field of [Protocol.Callback] that lets the payment be approved. The field holds
	// the payment's key, unless the gateway Begins.
	AuthorizationField string
	// APIPrefix is what the API's paths have before "/v1/".
	APIPrefix string
	// VirtualAccounts is set if a buyer can pay by a deposit.
	VirtualAccounts bool
	// ListsTransactions and ListsSettlements are set if the gateway has those lists.
	ListsTransactions, ListsSettlements bool
	// SendsWebhooks is set if the gateway tells the merchant of changes. WebhookKey is set if it signs them with a
	// separate key.
	SendsWebhooks bool
	WebhookKey    string
	// IssuesReceipts is set if the gateway issues cash receipts, for its payments and by its API. ListsReceipts is set if
	// it lists a day's receipts. Without a list, a receipt whose key was lost cannot be found.
	IssuesReceipts, ListsReceipts bool
	// HasEscrow is set if a payment can be held in escrow, and TracksEscrow if the API reads an escrow and takes its
	// deliveries. LocksConfirmedEscrow is set if the payment cannot be cancelled after the buyer's confirmation.
	HasEscrow, TracksEscrow, LocksConfirmedEscrow bool

	// KeepsCancelReason is set if a cancel's request has a reason, which the ledger's entry then keeps.
	KeepsCancelReason bool
	// AlwaysTagsCancels is set if a look-up shows who made each cancel, whatever the quirks.
	AlwaysTagsCancels bool
	// DeduplicatesCancels is set if a partial cancel that is sent again under the same id is paid at most once.
	DeduplicatesCancels bool
	// CancelsNameAmount is set if every cancel must name its amount, even a cancel of the whole balance.
	CancelsNameAmount bool
	// FullRefundNamesNoAmount is set if a refund of the whole sum takes whatever balance is left.
	FullRefundNamesNoAmount bool

	// CallsUnapprovedFailed lists the quirks under which a look-up says "failed" of a payment that can still be approved.
	CallsUnapprovedFailed []Quirk
	// HidesCancelAmounts lists the quirks under which a look-up gives only the sum of the cancels.
	HidesCancelAmounts []Quirk
	// ShowsCancelsLate lists the quirks under which a look-up shows a cancel only after the gateway's lag.
	ShowsCancelsLate []Quirk
	// HidesDepositTime lists the quirks under which the transaction list may not give the time of a deposit.
	HidesDepositTime []Quirk
	// HidesOwnReceiptChanges lists the quirks under which a payment shows that it got the gateway's own receipt, and not
	// what became of that receipt.
	HidesOwnReceiptChanges []Quirk
	// HidesReceiptOutcome lists the quirks under which a receipt's look-up may not show the tax office's answer, or a cancel.
	HidesReceiptOutcome []Quirk
}
