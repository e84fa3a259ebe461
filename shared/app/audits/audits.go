// Package audits wires the audit and the count of sales, which one function runs and others report on.
package audits

import (
	"hanbeon/shared/app"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/sales"
)

// Auditor wires the audit's use cases.
func Auditor(core app.Core) *audit.Auditor {
	return &audit.Auditor{
		Orders: core.Orders, Catalog: core.Store, Archive: audit.Archive{Documents: core.Store},
		Gateways: core.Gateways, Prefix: core.Settings.OrderPrefix,
	}
}

// Counter wires the count of each day's sales.
func Counter(core app.Core) sales.Counter {
	return sales.Counter{Runtime: core.Orders.Runtime, Catalog: core.Store, Documents: core.Store}
}
