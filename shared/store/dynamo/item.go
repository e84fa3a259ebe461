package dynamo

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"hanbeon/shared/engine"
)

// WakeDispatch is the value of the `wake` attribute that passes the dispatch function's stream filter.
const WakeDispatch = "dispatch"

// attributes is a DynamoDB item, or a part of one.
type attributes = map[string]types.AttributeValue

// primaryKey maps a key to the table's two attributes. The partition key is Kind#Name. The sort key is
// the Part, or the Kind for a record's own item.
func primaryKey(key engine.Key) attributes {
	pk := key.Kind
	if key.Name != "" {
		pk += "#" + key.Name
	}
	return attributes{"pk": text(pk), "sk": text(cmp.Or(key.Part, key.Kind))}
}

// ParseKey returns the key of the item with that partition key and sort key.
func ParseKey(pk, sk string) engine.Key {
	kind, name, _ := strings.Cut(pk, "#")
	if sk == kind {
		sk = ""
	}
	return engine.Key{Kind: kind, Name: name, Part: sk}
}

func keyOf(item attributes) engine.Key { return ParseKey(textOf(item["pk"]), textOf(item["sk"])) }

// encode returns an item's attributes: its value, its key, its format and its index keys.
func (s *Store) encode(item engine.Item) (attributes, error) {
	encoded, err := attributevalue.MarshalMapWithOptions(item.Value, func(o *attributevalue.EncoderOptions) {
		o.TagKey, o.OmitEmptyTime = "store", true
	})
	if err != nil {
		return nil, fmt.Errorf("encoding an item of kind %s: %w", item.Key.Kind, err)
	}
	maps.Copy(encoded, primaryKey(item.Key))
	encoded["format"] = number(max(item.Format, 1))
	s.addListing(encoded, item.Listing)
	s.addDue(encoded, item)
	if item.Wake {
		encoded["wake"] = text(WakeDispatch)
	}
	return encoded, nil
}

// Prime encodes a value and discards the result, so that the first real read or write of its type is faster.
func Prime(value any) { _, _ = new(Store).encode(engine.Item{Value: value}) }

// tableAttributes are the attributes that encode adds to an item's value.
var tableAttributes = []string{"pk", "sk", "format", "listPK", "listSK", "searchPK", "casePK", "duePK", "dueSK"}

// storedOf takes the table's own attributes out of an item, and returns the rest as a value to decode. That saves time,
// because the decoder compares the name of each unknown attribute with the name of every field.
func storedOf(item attributes) engine.Stored {
	stored := engine.Stored{Key: keyOf(item), Decode: func(into any) error {
		return attributevalue.UnmarshalMapWithOptions(item, into, func(o *attributevalue.DecoderOptions) { o.TagKey = "store" })
	}}
	// A missing or malformed format stays zero, which the engine refuses.
	_ = attributevalue.Unmarshal(item["format"], &stored.Format)
	for _, name := range tableAttributes {
		delete(item, name)
	}
	return stored
}

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func textOf(value types.AttributeValue) string {
	if s, ok := value.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

// parseTimestamp reads what [engine.Timestamp] wrote. Anything else is the zero time.
func parseTimestamp(timestamp string) time.Time {
	millis, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}
