package fakenicepay

import "hanbeon/sandbox/fakepg"

// Traits implements [fakepg.Protocol].
func (Protocol) Traits() fakepg.Traits {
	return fakepg.Traits{
		AuthorizationField: "tid", VirtualAccounts: true, ListsTransactions: true, ListsSettlements: true, SendsWebhooks: true,
		KeepsCancelReason: true, DeduplicatesCancels: true, FullRefundNamesNoAmount: true,
		CallsUnapprovedFailed: []fakepg.Quirk{ShowsUnapprovedAsFailed},
		HidesDepositTime:      []fakepg.Quirk{ListsOneRowPerTID, MovesRowToCancel, ListsDatesOnly},
	}
}
