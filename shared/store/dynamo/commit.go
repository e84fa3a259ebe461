package dynamo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"hanbeon/shared/engine"
)

// lockTidyDelay is how long after its lease ends TTL may delete a lock. Until then a holder that is
// merely late can still write, if nobody has taken the lock meanwhile.
const lockTidyDelay = time.Hour

// condition guards one item of a write. The zero value is no condition.
type condition struct {
	expression string
	values     attributes
	// failure is the error to report if the condition does not hold.
	failure error
}

// transaction collects a write's items. If several conditions fail, the one added first is reported.
type transaction struct {
	items    []types.TransactWriteItem
	failures []error
}

func (tx *transaction) put(table string, item attributes, c condition) {
	put := &types.Put{TableName: &table, Item: item, ExpressionAttributeValues: c.values}
	if c.expression != "" {
		put.ConditionExpression = &c.expression
	}
	tx.items = append(tx.items, types.TransactWriteItem{Put: put})
	tx.failures = append(tx.failures, c.failure)
}

func (tx *transaction) delete(table string, key attributes, c condition) {
	remove := &types.Delete{TableName: &table, Key: key, ConditionExpression: &c.expression, ExpressionAttributeValues: c.values}
	tx.items = append(tx.items, types.TransactWriteItem{Delete: remove})
	tx.failures = append(tx.failures, c.failure)
}

// Commit implements [engine.Store].
func (s *Store) Commit(ctx context.Context, write engine.Transaction) error {
	var tx transaction
	s.addLock(&tx, write)
	for _, item := range write.Items {
		encoded, err := s.encode(item)
		if err != nil {
			return err
		}
		tx.put(s.Attempts, encoded, conditionOf(item))
	}
	return s.send(ctx, tx)
}

func conditionOf(item engine.Item) condition {
	switch {
	case item.Claim != nil:
		// Stops two records from holding one key.
		return condition{"attribute_not_exists(pk) OR target = :from", attributes{":from": text(item.Claim.From)}, engine.ErrClaimed}
	case item.Version == 1:
		// Stops a new record whose id collides from overwriting another record.
		return condition{"attribute_not_exists(pk)", nil, engine.ErrStale}
	case item.Version > 1:
		// The optimistic lock. Of two writers who read the same version, only one succeeds.
		return condition{"version = :read", attributes{":read": number(item.Version - 1)}, engine.ErrStale}
	}
	return condition{}
}

func (s *Store) addLock(tx *transaction, write engine.Transaction) {
	if write.LockStep == engine.LockIgnore {
		return
	}
	name, owner := text(write.Lock.Name), text(write.Lock.Owner)
	lock := attributes{
		"pk": name, "holder": owner,
		"leaseEnd": number(write.Lock.Until.UnixMilli()),
		"tidyAt":   number(write.Lock.Until.Add(lockTidyDelay).Unix()),
	}
	// Stops two callers from calling the gateway at once. The condition compares the lease, because TTL
	// can leave an expired item for days. It accepts our own lock, because this may be the retry of a
	// write that was applied.
	free := condition{"attribute_not_exists(pk) OR leaseEnd <= :now OR holder = :us", attributes{":now": number(write.Now.UnixMilli()), ":us": owner}, engine.ErrLocked}
	// Stops a holder that stalled past its lease from storing an outdated answer.
	ours := condition{"holder = :us", attributes{":us": owner}, engine.ErrLockLost}

	switch write.LockStep {
	case engine.LockTake:
		tx.put(s.Locks, lock, free)
	case engine.LockKeep:
		tx.put(s.Locks, lock, ours)
	case engine.LockRelease:
		tx.delete(s.Locks, attributes{"pk": name}, ours)
	case engine.LockClear:
		tx.delete(s.Locks, attributes{"pk": name}, free)
	}
}

// send writes the items. A single item goes as a plain put, because a transaction costs twice as much.
func (s *Store) send(ctx context.Context, tx transaction) error {
	var err error
	if len(tx.items) == 1 {
		put := tx.items[0].Put
		_, err = s.Client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName: put.TableName, Item: put.Item,
			ConditionExpression: put.ConditionExpression, ExpressionAttributeValues: put.ExpressionAttributeValues,
		})
	} else {
		_, err = s.Client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: tx.items})
	}
	if err != nil {
		return tx.classify(err)
	}
	return nil
}

// classify converts DynamoDB's error to the engine's. A failed condition is a final answer, while a
// conflict or throttling only means that the write should be retried.
func (tx *transaction) classify(err error) error {
	if errors.As(err, new(*types.ConditionalCheckFailedException)) {
		return tx.failures[0]
	}
	conflict := errors.As(err, new(*types.TransactionConflictException))
	if canceled, ok := errors.AsType[*types.TransactionCanceledException](err); ok && len(canceled.CancellationReasons) == len(tx.items) {
		for i, reason := range canceled.CancellationReasons {
			switch code := aws.ToString(reason.Code); {
			case code == "ConditionalCheckFailed" && !conflict:
				return tx.failures[i]
			case code == "TransactionConflict" || code == "ThrottlingError":
				// DynamoDB did not check this item's condition, so a failure of a later item may not be the first.
				conflict = true
			}
		}
	}
	if conflict {
		return fmt.Errorf("%w: %w", engine.ErrContended, err)
	}
	return fmt.Errorf("writing to DynamoDB: %w", err)
}
