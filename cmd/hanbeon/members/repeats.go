package members

import (
	"fmt"
	"slices"
	"strings"

	"hanbeon/cmd/hanbeon/sheet"
	"hanbeon/shared/base/typed"
)

// refuseRepeats finds the rows that contradict an earlier row, or would make a customer pay twice.
func (f *File) refuseRepeats() {
	// Each map holds the first member with a value. An empty value could not be read, and repeats nothing.
	references, keys, products := map[string]*Member{}, map[string]*Member{}, map[string]*Member{}
	subscriptions := map[subscriptionKey]*Member{}
	for i := range f.Members {
		m := &f.Members[i]
		if first := firstWith(references, m.Reference, m); first != m && m.Reference != "" {
			f.Refuse(m.Row, Reference, fmt.Sprintf("reference is also in row %d; each subscription needs its own", first.Row))
			continue
		}
		if first := firstWith(products, typed.Fold(m.Product), m); first.Product != m.Product {
			f.Refuse(m.Row, Product, fmt.Sprintf("product is spelled differently in row %d; another letter case or punctuation makes another product", first.Row))
		}
		if m.CustomerID == "" {
			continue
		}
		switch first := firstWith(keys, m.BillingKey, m); {
		case m.BillingKey == "":
		case first.CustomerID != m.CustomerID:
			f.Refuse(m.Row, BillingKey, fmt.Sprintf("billingKey is also in row %d, for another customer; a key belongs to one customer", first.Row))
		case first.CustomerKey != m.CustomerKey && first.CustomerKey != "" && m.CustomerKey != "":
			f.Refuse(m.Row, CustomerKey, fmt.Sprintf("customerKey differs from row %d, which has the same billingKey", first.Row))
		}
		if !m.Invalid {
			f.refuseSecondSubscription(m, subscriptions)
		}
	}
}

// firstWith returns the first member that had the key. If the key is new, it records and returns m.
func firstWith[K comparable](firsts map[K]*Member, key K, m *Member) *Member {
	if firsts[key] == nil {
		firsts[key] = m
	}
	return firsts[key]
}

// subscriptionKey finds a customer's earlier row by its product or by its name.
type subscriptionKey struct{ customerID, product, name string }

func (f *File) refuseSecondSubscription(m *Member, firsts map[subscriptionKey]*Member) {
	sameName := firstWith(firsts, subscriptionKey{customerID: m.CustomerID, name: m.Name}, m)
	sameProduct := firstWith(firsts, subscriptionKey{customerID: m.CustomerID, product: m.Product}, m)
	switch {
	case sameProduct != m && m.Product != "":
		f.Refuse(m.Row, CustomerID, fmt.Sprintf("customerId has the same product in row %d; a customer has one subscription to a product", sameProduct.Row))
	case sameName != m && m.Repeats(sameName.Product, sameName.Name):
		f.Refuse(m.Row, CustomerID, fmt.Sprintf(
			"customerId has the same orderName in row %d, and would pay twice; if both are meant, give each its own product", sameName.Row))
	}
}

// refuseLostZeros finds ids that Excel has turned into numbers, in a column whose other ids show that they are padded
// with zeros to a fixed width.
func (f *File) refuseLostZeros(rows []sheet.Row) {
	for _, field := range idFields {
		column := f.header.column(field)
		padded := slices.IndexFunc(rows, func(row sheet.Row) bool {
			cell := row.Cell(column)
			return len(cell.Text) > 1 && strings.HasPrefix(cell.Text, "0") && digitsPattern.MatchString(cell.Text)
		})
		if padded < 0 {
			continue
		}
		for _, row := range rows {
			cell := row.Cell(column)
			if id, err := readID(field, cell); err == nil && cell.IsNumber && len(id) < len(rows[padded].Cell(column).Text) {
				f.Refuse(row.Number, field, fmt.Sprintf(
					"%s is stored as a number, and has probably lost leading zeros like those in row %d; export the column again as text", field, rows[padded].Number))
			}
		}
	}
}
