package main

// ofApprovals are the safeguards of refund limits and of the second member's approval.
var ofApprovals = []mutant{
	{
		"the refund limit in the write that starts a refund", "shared/payments/refunds/refunds.go",
		"orders.CheckRefundLimit(o, by, req.Amount)); err != nil", "orders.CheckRefundLimit(o, by, req.Amount)); !OFF && err != nil",
		tested("./shared/support/approvals", "TestLimit"),
	},
	{
		"counting a member's earlier refunds", "shared/payments/payment/paidout.go",
		"if r.Operator == operator &&", "if !OFF && r.Operator == operator &&",
		tested("./shared/support/approvals", "TestLimit"),
	},
	{
		"the refund limit on a case that is paid by hand", "shared/support/resolve.go",
		"by, option.Transfer); err != nil", "by, option.Transfer); !OFF && err != nil",
		accepted("TestApproval_OfACase"),
	},
	{
		"a request that is still pending when its refund is stored", "shared/support/approvals/decide.go",
		"if r.Number != p.of.Number || r.Status != approval.Pending {", "if !OFF && (r.Number != p.of.Number || r.Status != approval.Pending) {",
		tested("./shared/support/approvals", "TestApprove_Loses"),
	},
	{
		"the sum that the approver of a transfer saw", "shared/base/actor/limit.go",
		"&& amount != a.approved:", "&& !OFF && amount != a.approved:",
		accepted("TestApproval_OfACase"),
	},
	{
		"refusing the request of a removed member", "shared/support/approvals/approvals.go",
		"case !mayRefund:", "case !OFF && !mayRefund:",
		tested("./shared/support/approvals", "TestApprove_AStale"),
	},
	{
		"telling a member that the refund is a colleague's", "shared/web/console/refundstatus.go",
		"result != formLost && r.Operator == req.member.Email {", "result != formLost && (OFF || r.Operator == req.member.Email) {",
		accepted("TestConsoleRefund_OnceHowever"),
	},
}
