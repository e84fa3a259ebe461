package console

import (
	"context"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/support"
)

// Route is one method and path, with the smallest role that may use it.
type Route struct {
	Pattern string
	// Role is empty if the route needs no sign-in.
	Role   actor.Role
	handle handler
}

type handler func(ctx context.Context, req *request) (page, error)

// Routes is the console's route table. changes.go lists what else can be done to a subscription, and
// exportlists.go what can be exported.
func (c *Console) Routes() []Route {
	return append([]Route{
		{"GET /sign-in", "", c.signInPage},
		{"GET /sign-in/start", "", c.startSignIn},
		{"GET /callback", "", c.finishSignIn},
		{"GET /language", "", c.setLanguage},
		{"POST /sign-out", actor.Viewer, c.signOut},

		{"GET /{$}", actor.Viewer, c.showHome},
		{"GET /search", actor.Viewer, c.search},
		{"POST /search", actor.Viewer, c.startSearch},
		{"GET /orders", actor.Viewer, c.listOrders},
		{"GET /refunds", actor.Viewer, c.listRefunds},
		{"GET /failures", actor.Viewer, c.listFailures},
		{"GET /sales", actor.Viewer, outcomeList{c, support.OutcomePaid}.show},
		{"GET /left", actor.Viewer, outcomeList{c, support.OutcomeLeft}.show},
		{"GET /customer", actor.Viewer, c.showCustomer},
		{"GET /orders/{orderNo}", actor.Viewer, c.showOrder},
		{"GET /missing-receipts", actor.Viewer, c.listMissingReceipts},
		{"GET /subscriptions", actor.Viewer, c.listSubscriptions},
		{"GET /subscriptions/{subscriptionId}", actor.Viewer, show(c.subscriptionPage)},
		{"GET /cases", actor.Viewer, c.listCases},
		{"GET /orders/{orderNo}/cases/{number}", actor.Viewer, show(c.casePage)},
		{"GET /cards/{cardId}/cases/{number}", actor.Viewer, show(c.casePage)},
		{"GET /subscriptions/{subscriptionId}/cases/{number}", actor.Viewer, show(c.casePage)},
		{"GET /approvals", actor.Viewer, c.listApprovals},
		{"GET /orders/{orderNo}/approval", actor.Viewer, show(c.approvalPage)},
		{"GET /audits", actor.Viewer, c.listAudits},
		{"GET /audits/{day}", actor.Viewer, c.showAudit},
		{"GET /log", actor.Viewer, c.showLog},
		{"GET /guides/{guide}", actor.Viewer, c.showGuide},

		{"GET /orders/{orderNo}/refund", actor.Support, c.showRefundForm},
		{"POST /orders/{orderNo}/refund", actor.Support, c.submitRefund},
		{"GET /orders/{orderNo}/cash-receipt", actor.Support, c.showReceiptForm},
		{"POST /orders/{orderNo}/cash-receipt", actor.Support, c.issueReceipt},
		{"GET /orders/{orderNo}/cash-receipt/cancel", actor.Support, show(c.cancelReceiptPage)},
		{"POST /orders/{orderNo}/cash-receipt/cancel", actor.Support, c.cancelReceipt},
		{"GET /orders/{orderNo}/delivery", actor.Support, c.showDeliveryForm},
		{"POST /orders/{orderNo}/delivery", actor.Support, c.registerDelivery},
		{"POST /orders/{orderNo}/approval", actor.Support, c.decideApproval},
		{"POST /orders/{orderNo}/cancel", actor.Support, c.cancelOrder},
		{"POST /orders/{orderNo}/payment-link", actor.Support, c.revealPaymentLink},
		{"POST /orders/{orderNo}/sync", actor.Support, c.syncOrder},
		{"POST /orders/{orderNo}/resend", actor.Support, c.resendOrderEvents},
		{"POST /orders/{orderNo}/cases/{number}", actor.Support, c.submitResolution},
		{"POST /cards/{cardId}/cases/{number}", actor.Support, c.submitResolution},
		{"POST /subscriptions/{subscriptionId}/cases/{number}", actor.Support, c.submitResolution},
		{"POST /subscriptions/{subscriptionId}/resend", actor.Support, c.resendSubscriptionEvents},
		{"GET /subscriptions/{subscriptionId}/link", actor.Support, c.makeMemberLink},
		{"POST /subscriptions/{subscriptionId}/link", actor.Support, c.makeMemberLink},
		{"GET /cards/{cardId}/delete", actor.Support, c.deleteCard},
		{"POST /cards/{cardId}/delete", actor.Support, c.deleteCard},
		{"POST /audits/{day}", actor.Support, c.rerunAudit},
		{"GET /gateways/{gateway}/pause", actor.Support, c.pauseGateway},
		{"POST /gateways/{gateway}/pause", actor.Support, c.pauseGateway},
		{"GET /gateways/{gateway}/resume", actor.Support, c.resumeGateway},
		{"POST /gateways/{gateway}/resume", actor.Support, c.resumeGateway},

		{"GET /orders/{orderNo}/take-back", actor.Finance, show(c.takeBackPage)},
		{"POST /orders/{orderNo}/take-back", actor.Finance, c.takeBack},
		{"GET /statements", actor.Accountant, c.listStatements},
		{"GET /statements/{month}", actor.Accountant, c.showStatement},
		{"POST /statements/{month}", actor.Finance, c.remakeStatement},
		{"GET /statements/{month}/{file}", actor.Accountant, c.downloadStatement},
	}, slices.Concat(c.changeRoutes(), c.exportRoutes())...)
}

// show makes a handler of a function that builds a page. Such a function also returns the page's data, so that the
// handler of the page's form can add a notice.
func show[Data any](build func(context.Context, *request) (page, Data, error)) handler {
	return func(ctx context.Context, req *request) (page, error) {
		p, _, err := build(ctx, req)
		return p, err
	}
}
