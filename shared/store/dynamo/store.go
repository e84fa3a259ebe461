// Package dynamo implements [engine.Store] over two DynamoDB tables: one for locks, and one for
// everything that must last. It uses only gets, queries, and conditional puts and deletes. It never scans.
package dynamo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
)

// API is the part of the DynamoDB client that a Store uses.
type API interface {
	GetItem(context.Context, *dynamodb.GetItemInput, ...func(*dynamodb.Options)) (*dynamodb.GetItemOutput, error)
	BatchGetItem(context.Context, *dynamodb.BatchGetItemInput, ...func(*dynamodb.Options)) (*dynamodb.BatchGetItemOutput, error)
	Query(context.Context, *dynamodb.QueryInput, ...func(*dynamodb.Options)) (*dynamodb.QueryOutput, error)
	PutItem(context.Context, *dynamodb.PutItemInput, ...func(*dynamodb.Options)) (*dynamodb.PutItemOutput, error)
	TransactWriteItems(context.Context, *dynamodb.TransactWriteItemsInput, ...func(*dynamodb.Options)) (*dynamodb.TransactWriteItemsOutput, error)
}

// Store implements [engine.Store].
type Store struct {
	Client API
	// Attempts and Locks are the names of the two tables.
	Attempts, Locks string
	// Shards is how many DynamoDB partitions a sharded list is spread over.
	Shards int

	knownShards atomic.Int64
}

const (
	batchGetLimit = 100
	batchGetTries = 8
)

// Get implements [engine.Store].
func (s *Store) Get(ctx context.Context, key engine.Key) (engine.Stored, error) {
	out, err := s.Client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &s.Attempts, Key: primaryKey(key), ConsistentRead: aws.Bool(true)})
	if err != nil {
		return engine.Stored{}, fmt.Errorf("reading an item of kind %s: %w", key.Kind, err)
	}
	if len(out.Item) == 0 {
		return engine.Stored{}, engine.ErrNotFound
	}
	return storedOf(out.Item), nil
}

// GetAll implements [engine.Store].
func (s *Store) GetAll(ctx context.Context, keys []engine.Key) ([]engine.Stored, error) {
	found := make(map[engine.Key]engine.Stored, len(keys))
	for batch := range slices.Chunk(keys, batchGetLimit) {
		if err := s.getBatch(ctx, batch, found); err != nil {
			return nil, fmt.Errorf("reading a batch: %w", err)
		}
	}
	var items []engine.Stored
	for _, key := range keys {
		if stored, ok := found[key]; ok {
			items = append(items, stored)
		}
	}
	return items, nil
}

// getBatch adds the items that exist to found. A throttled table returns some keys as unprocessed, and those are retried
// with backoff.
func (s *Store) getBatch(ctx context.Context, keys []engine.Key, found map[engine.Key]engine.Stored) error {
	wanted := types.KeysAndAttributes{ConsistentRead: aws.Bool(true)}
	for _, key := range keys {
		wanted.Keys = append(wanted.Keys, primaryKey(key))
	}
	for try := 1; ; try++ {
		out, err := s.Client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
			RequestItems: map[string]types.KeysAndAttributes{s.Attempts: wanted},
		})
		if err != nil {
			return err
		}
		for _, item := range out.Responses[s.Attempts] {
			stored := storedOf(item)
			found[stored.Key] = stored
		}
		wanted.Keys = out.UnprocessedKeys[s.Attempts].Keys
		if len(wanted.Keys) == 0 {
			return nil
		}
		if try == batchGetTries || (clock.Real{}).Sleep(ctx, 10*time.Millisecond<<try) != nil {
			return fmt.Errorf("%d items stayed unread", len(wanted.Keys))
		}
	}
}

// Children implements [engine.Store].
func (s *Store) Children(ctx context.Context, parent engine.Key, which engine.ChildRange) ([]engine.Stored, error) {
	query := &dynamodb.QueryInput{
		TableName:                 &s.Attempts,
		KeyConditionExpression:    aws.String("pk = :pk AND begins_with(sk, :prefix)"),
		ExpressionAttributeValues: attributes{":pk": primaryKey(parent)["pk"], ":prefix": text(which.Prefix)},
		ConsistentRead:            aws.Bool(true),
		ScanIndexForward:          aws.Bool(!which.FromEnd),
	}
	if start := cmp.Or(which.After, which.Before); start != "" {
		query.ExclusiveStartKey = primaryKey(parent.Child(start))
	}
	var items []engine.Stored
	// DynamoDB ends a page at 1 MB, so one query may return fewer items than its limit.
	for {
		if which.Limit > 0 {
			query.Limit = aws.Int32(int32(which.Limit - len(items)))
		}
		page, err := s.Client.Query(ctx, query)
		if err != nil {
			return nil, fmt.Errorf("reading the items under %s: %w", which.Prefix, err)
		}
		for _, item := range page.Items {
			items = append(items, storedOf(item))
		}
		if len(page.LastEvaluatedKey) == 0 || which.Limit > 0 && len(items) >= which.Limit {
			if which.FromEnd {
				slices.Reverse(items)
			}
			return items, nil
		}
		query.ExclusiveStartKey = page.LastEvaluatedKey
	}
}
