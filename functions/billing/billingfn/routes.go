package billingfn

import (
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/support/restore"
	"hanbeon/shared/web/httpapi"
)

// api holds the use cases that the handlers call.
type api struct {
	Billing autopay.Service
	Restore restore.Service
	// PublicURL is the base of return URLs. If it is empty, the request's own host is used.
	PublicURL string
	ShopName  string
}

// routes is the function's route table.
func (a *api) routes() httpapi.Routes {
	return httpapi.Routes{
		"POST /cards":                                       {Handle: a.createCard},
		"POST /cards/import":                                {Handle: a.importCard},
		"POST /imports/check":                               {Handle: a.checkImport},
		"GET /cards":                                        {Handle: a.listCards},
		"GET /cards/{cardId}":                               {Handle: a.getCard},
		"POST /cards/{cardId}/confirm":                      {Access: httpapi.ShopOrBuyer, Handle: a.confirmCard},
		"GET /cards/{cardId}/notice":                        {Access: httpapi.ShopOrBuyer, Handle: a.getNotice},
		"GET /cards/{cardId}/return/{token}":                {Access: httpapi.Anyone, Handle: a.returnPage},
		"POST /cards/{cardId}/delete":                       {Handle: a.deleteCard},
		"POST /orders/{orderNo}/charge":                     {Handle: a.charge},
		"POST /subscriptions":                               {Handle: a.createSubscription},
		"POST /subscriptions/link":                          {Handle: a.createProductLink},
		"GET /subscriptions":                                {Handle: a.listSubscriptions},
		"GET /subscriptions/{subscriptionId}":               {Handle: a.getSubscription},
		"POST /subscriptions/{subscriptionId}/cancel":       {Handle: a.cancel},
		"POST /subscriptions/{subscriptionId}/resume":       {Handle: a.resume},
		"POST /subscriptions/{subscriptionId}/card":         {Handle: a.changeCard},
		"POST /subscriptions/{subscriptionId}/price":        {Handle: a.changePrice},
		"POST /subscriptions/{subscriptionId}/product":      {Handle: a.setProduct},
		"POST /subscriptions/{subscriptionId}/plan":         {Handle: a.changePlan},
		"POST /subscriptions/{subscriptionId}/plan/preview": {Handle: a.previewPlan},
		"POST /subscriptions/{subscriptionId}/pause":        {Handle: a.pause},
		"POST /subscriptions/{subscriptionId}/extend":       {Handle: a.extend},
		"POST /subscriptions/{subscriptionId}/retry":        {Handle: a.retry},
		"POST /subscriptions/{subscriptionId}/link":         {Handle: a.createLink},
		"GET /restore":                                      {Handle: a.getRestore},
		"POST /restore/check":                               {Handle: a.checkRestore},
		"POST /restore/finish":                              {Handle: a.finishRestore},

		// The hosted join and the member's page.
		"GET /subscriptions/{subscriptionId}/manage":                        {Access: httpapi.Anyone, Handle: a.memberPage},
		"GET /subscriptions/{subscriptionId}/join/{token}":                  {Access: httpapi.Anyone, Handle: a.memberPage},
		"GET /subscriptions/{subscriptionId}/cards/{cardId}/window/{token}": {Access: httpapi.Anyone, Handle: a.cardWindowPage},
		"GET /subscriptions/{subscriptionId}/cards/{cardId}/return/{token}": {Access: httpapi.Anyone, Handle: a.hostedCardReturn},
		"GET /subscriptions/{subscriptionId}/page":                          {Access: httpapi.ShopOrBuyer, Handle: a.getView},
		"POST /subscriptions/{subscriptionId}/page":                         {Access: httpapi.ShopOrBuyer, Handle: a.actAsMember},
	}
}
