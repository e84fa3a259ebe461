package faketoss

import (
	"hanbeon/sandbox/fakepg"
)

// Traits implements [fakepg.Protocol].
func (Protocol) Traits() fakepg.Traits {
	return fakepg.Traits{
		AuthorizationField: "paymentKey", VirtualAccounts: true, ListsTransactions: true, ListsSettlements: true,
		SendsWebhooks: true, WebhookKey: WebhookKey,
		IssuesReceipts: true, ListsReceipts: true, HasEscrow: true, TracksEscrow: true,
		KeepsCancelReason: true, AlwaysTagsCancels: true, DeduplicatesCancels: true,
		HidesOwnReceiptChanges: []fakepg.Quirk{HidesReceiptHistory},
	}
}
