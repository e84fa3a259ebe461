package testkit

import "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

// ItemSize returns an item's size in bytes, by the rules that DynamoDB bills by.
func ItemSize(item map[string]types.AttributeValue) (size int) {
	for name, value := range item {
		size += len(name) + valueSize(value)
	}
	return size
}

func valueSize(value types.AttributeValue) int {
	const containerOverhead = 3 // and one more byte for each element
	switch v := value.(type) {
	case *types.AttributeValueMemberS:
		return len(v.Value)
	case *types.AttributeValueMemberN:
		return (len(v.Value)+1)/2 + 1
	case *types.AttributeValueMemberM:
		return containerOverhead + len(v.Value) + ItemSize(v.Value)
	case *types.AttributeValueMemberL:
		size := containerOverhead + len(v.Value)
		for _, element := range v.Value {
			size += valueSize(element)
		}
		return size
	default:
		return 1
	}
}
