package ordersfn

import (
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/deliveries"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/payments/refunds"
	"hanbeon/shared/support"
	"hanbeon/shared/support/staff"
	"hanbeon/shared/web/httpapi"
)

// API holds the use cases that the handlers call. It is exported because the console and the sandbox call the
// same use cases. Its methods take a pointer, since each route would otherwise hold its own copy of this large struct.
type API struct {
	Checkout   checkout.Checkout
	Refunds    refunds.Refunds
	Receipts   receipts.Receipts
	Deliveries deliveries.Deliveries
	Support    support.Support
	Auditor    *audit.Auditor
	Sales      sales.Counter
	Staff      staff.Staff
	Billing    autopay.Tables
	// PublicURL is the base of checkout addresses. If it is empty, the request's own host is used.
	PublicURL string
}

// routes is the function's route table. Every route has the default access, [httpapi.ShopOnly].
func (a *API) routes() httpapi.Routes {
	return httpapi.Routes{
		"POST /orders":                         {Handle: a.createOrder},
		"GET /orders":                          {Handle: a.listOrders},
		"GET /orders/{orderNo}":                {Handle: a.getOrder},
		"POST /orders/{orderNo}/cancel":        {Handle: a.closeOrder},
		"POST /orders/{orderNo}/refunds":       {Handle: a.refund},
		"POST /orders/{orderNo}/sync":          {Handle: a.sync},
		"GET /orders/{orderNo}/events":         {Handle: a.orderEvents},
		"POST /orders/{orderNo}/events/resend": {Handle: a.resend},
		"GET /search":                          {Handle: a.search},
		"GET /staff":                           {Handle: a.listStaff},
		"POST /staff":                          {Handle: a.addMember},
		"POST /staff/remove":                   {Handle: a.removeMember},
		"POST /staff/sign-out":                 {Handle: a.signMemberOut},
		"GET /events":                          {Handle: a.listEvents},
		"GET /audits/{day}":                    {Handle: a.getAudit},
		"POST /audits/{day}":                   {Handle: a.requestAudit},
		"POST /doctor":                         {Handle: a.doctor},

		"POST /orders/{orderNo}/refunds/take-back":   {Handle: a.takeBackRefund},
		"POST /orders/{orderNo}/cash-receipt":        {Handle: a.issueReceipt},
		"POST /orders/{orderNo}/cash-receipt/cancel": {Handle: a.cancelReceipt},
		"POST /orders/{orderNo}/delivery":            {Handle: a.registerDelivery},

		"GET /subscriptions/{subscriptionId}/events":         {Handle: a.subscriptionEvents},
		"POST /subscriptions/{subscriptionId}/events/resend": {Handle: a.resendSubscriptionEvents},

		"GET /merchant-accounts":            {Handle: a.listMerchantAccounts},
		"POST /merchant-accounts/take-back": {Handle: a.takeBackSameAccount},

		"GET /gateways":                   {Handle: a.listGateways},
		"POST /gateways/{gateway}/pause":  {Handle: a.pauseGateway},
		"POST /gateways/{gateway}/resume": {Handle: a.resumeGateway},

		"GET /cases": {Handle: a.listCases},
		"POST /orders/{orderNo}/cases/{number}/resolve":               {Handle: a.resolveOrderCase},
		"POST /cards/{cardId}/cases/{number}/resolve":                 {Handle: a.resolveCardCase},
		"POST /subscriptions/{subscriptionId}/cases/{number}/resolve": {Handle: a.resolveSubscriptionCase},
	}
}
