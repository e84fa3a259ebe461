// Package shopapi holds the routes that take only the shop's API key.
package shopapi

import (
	"hanbeon/shared/checkout"
	"hanbeon/shared/customers"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/httpapi"
	"hanbeon/shared/refunds"
	"hanbeon/shared/staff"
	"hanbeon/shared/support"
)

// API holds what the routes need.
type API struct {
	Checkout  checkout.Checkout
	Refunds   refunds.Refunds
	Support   support.Support
	Auditor   *audit.Auditor
	Staff     staff.Staff
	Customers customers.Tables
}

// Routes are those of functions/orders. Each has the default access, [httpapi.ShopOnly].
func (a API) Routes() httpapi.Routes {
	return httpapi.Routes{
		"POST /orders":                                  {Handle: a.createOrder},
		"GET /orders":                                   {Handle: a.listOrders},
		"GET /orders/{orderNo}":                         {Handle: a.getOrder},
		"POST /orders/{orderNo}/cancel":                 {Handle: a.closeOrder},
		"POST /orders/{orderNo}/refunds":                {Handle: a.refund},
		"POST /orders/{orderNo}/sync":                   {Handle: a.sync},
		"GET /orders/{orderNo}/events":                  {Handle: a.orderEvents},
		"POST /orders/{orderNo}/events/resend":          {Handle: a.resend},
		"POST /orders/{orderNo}/cases/{number}/resolve": {Handle: a.resolve},
		"GET /search":                                   {Handle: a.search},
		"GET /staff":                                    {Handle: a.listStaff},
		"POST /staff":                                   {Handle: a.addMember},
		"POST /staff/remove":                            {Handle: a.removeMember},
		"POST /staff/sign-out":                          {Handle: a.signMemberOut},
		"GET /events":                                   {Handle: a.listEvents},
		"GET /cases":                                    {Handle: a.listCases},
		"GET /audits/{day}":                             {Handle: a.getAudit},
		"POST /audits/{day}":                            {Handle: a.requestAudit},
		"POST /doctor":                                  {Handle: a.doctor},
	}
}
