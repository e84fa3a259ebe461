// Package stack reads the SAM template as far as the sandbox and the tests need it.
package stack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"go.yaml.in/yaml/v3"

	"hanbeon"
)

// Template is a parsed template. !If and !Join are evaluated, and each condition is false unless
// [Parse] was given its name. Any other intrinsic function is replaced by its argument, so
// `!Ref LocksTable` reads as "LocksTable".
type Template struct {
	Parameters map[string]struct {
		Default  string
		MaxValue int
	}
	Globals struct {
		Function struct {
			Timeout     int
			MemorySize  int
			Environment struct{ Variables map[string]string }
		}
	}
	Resources map[string]Resource

	Functions []Function `json:"-"`
	CORS      CORS       `json:"-"`
}

// Resource is one resource, with its properties still to be decoded.
type Resource struct {
	Type           string
	DeletionPolicy string
	Properties     json.RawMessage
}

// Function is a Lambda function and what invokes it.
type Function struct {
	// Name is its folder under functions/.
	Name    string
	Role    string
	Timeout time.Duration
	// MemoryMB also decides the function's share of a processor.
	MemoryMB int
	// Reserved is its reserved concurrency: a number, the name of a parameter, or empty for none.
	Reserved string
	// Async is nil if the template leaves the handling of asynchronous invocations to Lambda's defaults.
	Async  *AsyncConfig
	Routes []Route
	// Stream is nil unless the function reads the table's stream.
	Stream    *StreamReader
	Schedules []string
}

// AsyncConfig is a function's EventInvokeConfig.
type AsyncConfig struct{ MaximumRetryAttempts, MaximumEventAgeInSeconds int }

// StreamReader is a function's event source mapping.
type StreamReader struct {
	// Wake is the value of `wake` that its filter lets through.
	Wake                                            string
	BatchSize, ParallelizationFactor                int
	MaximumRetryAttempts, MaximumRecordAgeInSeconds int
}

// Route is a route key with its integration timeout.
type Route struct {
	Key     string
	Timeout time.Duration
}

// CORS is the API's CORS configuration, less the origins.
type CORS struct{ AllowMethods, AllowHeaders, ExposeHeaders []string }

// Load parses the embedded template, once for the process. Callers share the result, and must not change it.
var Load = sync.OnceValues(func() (*Template, error) { return Parse() })

// Parse parses the embedded template, with the named conditions true.
func Parse(conditions ...string) (*Template, error) {
	return ParseText(hanbeon.Template, conditions...)
}

// ParseText is Parse for another template, such as that of an earlier release.
func ParseText(text []byte, conditions ...string) (*Template, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	evaluate(&root, conditions)
	// Going through JSON lets the properties fill the SDK's own input types.
	var generic map[string]any
	if err := root.Decode(&generic); err != nil {
		return nil, err
	}
	for _, parameter := range generic["Parameters"].(map[string]any) {
		if p, ok := parameter.(map[string]any); ok && p["Default"] != nil {
			p["Default"] = fmt.Sprint(p["Default"])
		}
	}
	encoded, err := json.Marshal(generic)
	if err != nil {
		return nil, err
	}
	t := new(Template)
	if err := json.Unmarshal(encoded, t); err != nil {
		return nil, err
	}

	var api struct{ CorsConfiguration CORS }
	err = json.Unmarshal(t.Resources["Api"].Properties, &api)
	t.CORS = api.CorsConfiguration
	for _, name := range t.Named("AWS::Serverless::Function") {
		function, functionErr := t.function(t.Resources[name].Properties)
		t.Functions = append(t.Functions, function)
		err = errors.Join(err, functionErr)
	}
	return t, err
}

// evaluate replaces each !If with one of its branches, and each !Join of a written-out
// list with the joined text. It changes the nodes in place, so that their aliases change too.
func evaluate(node *yaml.Node, trueConditions []string) {
	for _, child := range node.Content {
		evaluate(child, trueConditions)
	}
	switch {
	case node.Tag == "!If" && slices.Contains(trueConditions, node.Content[0].Value):
		*node = *node.Content[1]
	case node.Tag == "!If":
		*node = *node.Content[2]
	case node.Tag == "!Join" && node.Content[1].Kind == yaml.SequenceNode:
		var parts []string
		for _, part := range node.Content[1].Content {
			parts = append(parts, cmp.Or(part.Alias, part).Value)
		}
		*node = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.Join(parts, node.Content[0].Value)}
	}
}

// Named returns the logical ids of the resources of one type, sorted.
func (t *Template) Named(resourceType string) []string {
	var names []string
	for name, resource := range t.Resources {
		if resource.Type == resourceType {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (t *Template) function(properties json.RawMessage) (Function, error) {
	var p struct {
		CodeURI, Role                string
		Timeout, MemorySize          int
		ReservedConcurrentExecutions any
		EventInvokeConfig            *AsyncConfig
		Events                       map[string]struct {
			Type       string
			Properties struct {
				StreamReader
				Method, Path, Schedule string
				TimeoutInMillis        int
				FilterCriteria         struct{ Filters []struct{ Pattern string } }
			}
		}
	}
	err := json.Unmarshal(properties, &p)
	f := Function{
		Name: path.Base(p.CodeURI), Role: p.Role, Async: p.EventInvokeConfig,
		Timeout:  time.Duration(cmp.Or(p.Timeout, t.Globals.Function.Timeout)) * time.Second,
		MemoryMB: cmp.Or(p.MemorySize, t.Globals.Function.MemorySize),
	}
	if reserved := p.ReservedConcurrentExecutions; reserved != nil && reserved != "AWS::NoValue" {
		f.Reserved = fmt.Sprint(reserved)
	}
	for _, event := range p.Events {
		e := event.Properties
		if e.Schedule != "" {
			f.Schedules = append(f.Schedules, e.Schedule)
		}
		if event.Type == "HttpApi" {
			f.Routes = append(f.Routes, Route{Key: e.Method + " " + e.Path, Timeout: time.Duration(e.TimeoutInMillis) * time.Millisecond})
		}
		for _, filter := range e.FilterCriteria.Filters {
			var pattern struct {
				DynamoDB struct {
					NewImage map[string]struct{ S [1]string }
				}
			}
			err = errors.Join(err, json.Unmarshal([]byte(filter.Pattern), &pattern))
			f.Stream = &e.StreamReader
			f.Stream.Wake = pattern.DynamoDB.NewImage["wake"].S[0]
			f.Stream.ParallelizationFactor = max(e.ParallelizationFactor, 1)
		}
	}
	return f, err
}

// Environment returns the functions' variables, with each reference to a
// parameter replaced by its default and the others looked up in refs.
func (t *Template) Environment(refs map[string]string) map[string]string {
	variables := map[string]string{}
	for name, value := range t.Globals.Function.Environment.Variables {
		if parameter, ok := t.Parameters[value]; ok {
			variables[name] = cmp.Or(refs[value], parameter.Default)
		} else {
			variables[name] = cmp.Or(refs[value], value)
		}
	}
	return variables
}

// CreateTable creates the template's table under a name, unless it exists.
func (t *Template) CreateTable(ctx context.Context, client *dynamodb.Client, logicalID, name string) error {
	input := dynamodb.CreateTableInput{TableName: &name}
	if err := json.Unmarshal(t.Resources[logicalID].Properties, &input); err != nil {
		return err
	}
	// The sandbox simulates the stream itself, and its tables are temporary.
	input.StreamSpecification, input.DeletionProtectionEnabled = nil, nil
	if _, err := client.CreateTable(ctx, &input); err != nil && !errors.As(err, new(*types.ResourceInUseException)) {
		return fmt.Errorf("creating table %s: %w", name, err)
	}
	return nil
}
