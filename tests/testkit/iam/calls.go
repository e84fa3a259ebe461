package iam

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// item is an item or a key, as far as IAM looks at it.
type item struct{ PK struct{ S string } }

// target is a call to DynamoDB or Secrets Manager, or one step of a transaction.
type target struct {
	TableName, IndexName, SecretID string
	Key, Item                      item
	ExpressionAttributeValues      struct {
		PK struct{ S string } `json:":pk"`
	}
}

func (t target) key() string { return t.Key.PK.S + t.Item.PK.S + t.ExpressionAttributeValues.PK.S } // one of them is set

// RequestsOf returns what IAM must allow for one call to AWS. A table, a secret or a topic must have a name that ends in a
// hyphen and its logical id.
//
// A transaction has no action of its own: each step needs the action of the same name, such as PutItem.
func RequestsOf(operation string, body []byte) ([]Request, error) {
	switch operation {
	case "GetObject": // without s3:ListBucket, S3 answers 403 instead of 404 for a missing file
		return []Request{{Action: "s3:GetObject", Resource: "StatementsBucket/*"}, {Action: "s3:ListBucket", Resource: "StatementsBucket"}}, nil
	case "PutObject":
		return []Request{{Action: "s3:PutObject", Resource: "StatementsBucket/*"}}, nil
	case "ListSubscriptionsByTopic":
		form, err := url.ParseQuery(string(body))
		return []Request{{Action: "sns:ListSubscriptionsByTopic", Resource: logicalID(form.Get("TopicArn"))}}, err
	}
	var call struct {
		target
		RequestItems  map[string]struct{ Keys []item }
		TransactItems []map[string]target
	}
	if err := json.Unmarshal(body, &call); err != nil {
		return nil, fmt.Errorf("reading a call to %q: %w", operation, err)
	}
	var requests tableRequests
	for table, batch := range call.RequestItems {
		for _, key := range batch.Keys {
			requests.add(operation, table, key.PK.S)
		}
	}
	for _, step := range call.TransactItems {
		for verb, on := range step {
			requests.add(verb+"Item", on.TableName, on.key())
		}
	}
	switch {
	case call.SecretID != "":
		return []Request{{Action: "secretsmanager:" + operation, Resource: logicalID(call.SecretID)}}, nil
	case call.IndexName != "":
		// An index is a resource of its own, so no statement about the table applies to it.
		return []Request{{Action: "dynamodb:" + operation, Resource: logicalID(call.TableName) + "/index/" + call.IndexName}}, nil
	case call.TableName != "":
		requests.add(operation, call.TableName, call.key())
	}
	if len(requests) == 0 || slices.ContainsFunc(requests, func(r Request) bool { return slices.Contains(r.Keys, "") }) {
		return nil, fmt.Errorf("cannot tell what a call to %q reaches", operation)
	}
	return requests, nil
}

// tableRequests holds one request for each action and table of a call.
type tableRequests []Request

func (all *tableRequests) add(operation, table, key string) {
	action, resource := "dynamodb:"+operation, logicalID(table)
	i := slices.IndexFunc(*all, func(r Request) bool { return r.Action == action && r.Resource == resource })
	if i < 0 {
		i, *all = len(*all), append(*all, Request{Action: action, Resource: resource})
	}
	(*all)[i].Keys = append((*all)[i].Keys, key)
}

func logicalID(name string) string { return name[strings.LastIndex(name, "-")+1:] }
