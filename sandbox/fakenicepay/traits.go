package fakenicepay

import "hanbeon/sandbox/fakepg"

// Traits implements [fakepg.Protocol].
func (Protocol) Traits() fakepg.Traits {
	return fakepg.Traits{
		AuthorizationField: "tid", VirtualAccounts: true, ListsTransactions: true, ListsSettlements: true, SendsWebhooks: true,
		KeepsCancelReason: true, DeduplicatesCancels: true, FullRefundNamesNoAmount: true,
		IssuesReceipts: true, HasEscrow: true, LocksConfirmedEscrow: true,
		CallsUnapprovedFailed:  []fakepg.Quirk{ShowsUnapprovedAsFailed},
		HidesDepositTime:       []fakepg.Quirk{ListsOneRowPerTID, MovesRowToCancel, ListsDatesOnly},
		HidesOwnReceiptChanges: []fakepg.Quirk{HidesReceiptRows},
		HidesReceiptOutcome:    []fakepg.Quirk{HidesReceiptStatus, HidesReceiptBalance},
	}
}
