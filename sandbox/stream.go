package sandbox

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/functions/dispatch/dispatchfn"
	"hanbeon/sandbox/stack"
	"hanbeon/shared/app"
	"hanbeon/shared/store/dynamo"
)

// stream is a DynamoDB client that publishes each successful put. It stands in for the table's stream, because the
// emulator's own stream leaves transactions out.
type stream struct {
	dynamo.API
	sandbox *Sandbox
}

func (s *stream) PutItem(ctx context.Context, in *dynamodb.PutItemInput, options ...func(*dynamodb.Options)) (*dynamodb.PutItemOutput, error) {
	out, err := s.API.PutItem(ctx, in, options...)
	if err == nil {
		s.sandbox.publish(in.Item)
	}
	return out, err
}

func (s *stream) TransactWriteItems(ctx context.Context, in *dynamodb.TransactWriteItemsInput, options ...func(*dynamodb.Options)) (*dynamodb.TransactWriteItemsOutput, error) {
	out, err := s.API.TransactWriteItems(ctx, in, options...)
	for _, write := range in.TransactItems {
		if err == nil && write.Put != nil {
			s.sandbox.publish(write.Put.Item)
		}
	}
	return out, err
}

// publish gives a stored item to each function whose stream filter matches the item's wake attribute.
func (s *Sandbox) publish(item attributes) {
	wake, key := textOf(item["wake"]), keyOf(item)
	if wake == "" || s.options.NoStream && wake == dynamo.WakeDispatch {
		return
	}
	change := change{record: streamEventOf(key.pk, key.sk).Records[0], at: s.Now()}
	for _, f := range s.functions {
		if f.Stream != nil && f.Stream.Wake == wake {
			// Only the changes of one item are sure to share a lane. Two items with one partition key may not.
			l := &f.lanes[crc32.ChecksumIEEE([]byte(key.pk+"\x00"+key.sk))%uint32(len(f.lanes))]
			if l.add(change) {
				s.tasks.start(func() { s.read(f, l) })
			}
		}
	}
}

func streamEventOf(pk, sk string) app.StreamEvent {
	event := app.StreamEvent{Records: make([]app.StreamRecord, 1)}
	event.Records[0].Change.Keys = map[string]events.DynamoDBAttributeValue{"pk": events.NewStringAttribute(pk), "sk": events.NewStringAttribute(sk)}
	return event
}

// read passes a lane's changes to its function, one batch after another, until the lane is empty.
func (s *Sandbox) read(f *function, l *lane) {
	maxAge := time.Duration(f.Stream.MaximumRecordAgeInSeconds) * time.Second
	for batch := l.take(f.Stream.BatchSize); len(batch) > 0; batch = l.take(f.Stream.BatchSize) {
		// tooOld drops the batch's expired changes, and reports whether none is left.
		tooOld := func() bool {
			batch = slices.DeleteFunc(batch, func(c change) bool { return s.Now().Sub(c.at) > maxAge })
			return len(batch) == 0
		}
		for try := 0; try <= f.Stream.MaximumRetryAttempts && s.ctx.Err() == nil && !tooOld(); try++ {
			if s.invokeWhenFree(f, ByStream, tooOld, func(ctx context.Context) error { return s.handleBatch(ctx, f, batch) }) == nil {
				break
			}
		}
	}
}

func (s *Sandbox) handleBatch(ctx context.Context, f *function, batch []change) error {
	var event app.StreamEvent
	for _, c := range batch {
		event.Records = append(event.Records, c.record)
	}
	if f.Name == "audit" {
		return auditfn.New(f.core)(ctx, auditfn.Event{StreamEvent: event})
	}
	return s.dispatch(ctx, dispatchfn.Event{StreamEvent: event})
}

// usualShards is how many shards the stream has by default.
const usualShards = 4

// lane is a sequence of changes that one invocation at a time works through. Lambda divides each shard of the
// stream into ParallelizationFactor lanes.
type lane struct {
	mu      sync.Mutex
	changes []change
	reading bool
}

type change struct {
	record app.StreamRecord
	at     time.Time
}

func (s *Sandbox) newLanes(reader *stack.StreamReader) []lane {
	if reader == nil {
		return nil
	}
	return make([]lane, cmp.Or(s.options.StreamShards, usualShards)*reader.ParallelizationFactor)
}

// add appends a change, and reports whether the caller must start the lane's reader.
func (l *lane) add(c change) (wasIdle bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.changes = append(l.changes, c)
	wasIdle = !l.reading
	l.reading = true
	return wasIdle
}

// take removes up to n changes. If it returns none, the reader must stop.
func (l *lane) take(n int) (batch []change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n = min(n, len(l.changes))
	batch, l.changes = l.changes[:n], l.changes[n:]
	l.reading = n > 0
	return batch
}
