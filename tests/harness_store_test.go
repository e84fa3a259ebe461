package tests

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
)

// backup is a copy of a table's items.
type backup []map[string]types.AttributeValue

// backUp runs reconcile, whose heartbeat dates the backup, and copies the table.
func (w *world) backUp() backup {
	w.t.Helper()
	w.pass(time.Second)
	items, err := fakeaws.Client().Scan(w.t.Context(), &dynamodb.ScanInput{TableName: &w.store.Attempts})
	require.NoError(w.t, err)
	w.clock.Advance(time.Second)
	return items.Items
}

// stores reports whether any item of the table has that text.
func (w *world) stores(text string) bool {
	for _, stored := range w.backUp() {
		var item object
		require.NoError(w.t, attributevalue.UnmarshalMap(stored, &item))
		if strings.Contains(fmt.Sprint(item), text) {
			return true
		}
	}
	return false
}

// rewrite changes the stored order directly, without going through any function.
func (a *attempt) rewrite(change func(*payment.Order)) {
	a.t.Helper()
	order, err := testkit.TablesOver(a.store).Orders.Get(a.t.Context(), a.OrderNo)
	require.NoError(a.t, err)
	change(order)
	order.Version++
	require.NoError(a.t, testkit.TablesOver(a.store).Orders.Commit(a.t.Context(), engine.Write[*payment.Order]{Record: order}))
}

// setFormat changes the format number of a stored record, as if it had begun or ceased to use a new feature.
func (w *world) setFormat(kind, id string, format int) {
	w.t.Helper()
	stored, err := fakeaws.Client().GetItem(w.t.Context(), &dynamodb.GetItemInput{TableName: &w.store.Attempts, Key: map[string]types.AttributeValue{
		"pk": &types.AttributeValueMemberS{Value: kind + "#" + id}, "sk": &types.AttributeValueMemberS{Value: kind},
	}})
	require.NoError(w.t, err)
	stored.Item["format"] = &types.AttributeValueMemberN{Value: strconv.Itoa(format)}
	_, err = fakeaws.Client().PutItem(w.t.Context(), &dynamodb.PutItemInput{TableName: &w.store.Attempts, Item: stored.Item})
	require.NoError(w.t, err)
}

// damage gives the stored order a format that no release knows.
func (s *sale) damage() {
	s.t.Helper()
	s.setFormat("ORDER", s.OrderNo, 99)
}
