package fakeaws

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Stack evaluates a CloudFormation template for some parameter values. A reference
// to a resource evaluates to its logical id, and an attribute to "Id.Attribute".
type Stack struct {
	Template   map[string]any
	Parameters map[string]string
}

// noValue is AWS::NoValue, which removes the property that holds it.
type noValue struct{}

func (s Stack) section(name string) map[string]any {
	section, _ := s.Template[name].(map[string]any)
	return section
}

func (s Stack) holds(condition any) bool {
	return condition == nil || s.Value(s.section("Conditions")[condition.(string)]).(bool)
}

// Resources evaluates the resources that CloudFormation would create.
func (s Stack) Resources() map[string]any {
	created := map[string]any{}
	for id, resource := range s.section("Resources") {
		if s.holds(resource.(map[string]any)["Condition"]) {
			created[id] = s.Value(resource)
		}
	}
	return created
}

// Outputs evaluates the outputs that the stack would have.
func (s Stack) Outputs() map[string]any {
	values := map[string]any{}
	for name, output := range s.section("Outputs") {
		if output := output.(map[string]any); s.holds(output["Condition"]) {
			values[name] = s.Value(output["Value"])
		}
	}
	return values
}

// BrokenRules returns the description of each assertion in the template's Rules that the parameters violate.
func (s Stack) BrokenRules() (broken []string) {
	for _, rule := range s.section("Rules") {
		for _, assertion := range s.Value(rule).(map[string]any)["Assertions"].([]any) {
			if a := assertion.(map[string]any); !a["Assert"].(bool) {
				broken = append(broken, a["AssertDescription"].(string))
			}
		}
	}
	return broken
}

// ref evaluates a reference to a parameter or a resource. It panics if the resource would not be created,
// because CloudFormation refuses such a template too.
func (s Stack) ref(name string) any {
	if name == "AWS::NoValue" {
		return noValue{}
	}
	if parameter, ok := s.section("Parameters")[name].(map[string]any); ok {
		value, given := s.Parameters[name]
		if !given {
			value = fmt.Sprint(parameter["Default"])
		}
		if parameter["Type"] == "CommaDelimitedList" {
			return split(value, ",")
		}
		return value
	}
	id, _, _ := strings.Cut(name, ".")
	if resource, ok := s.section("Resources")[id].(map[string]any); !strings.HasPrefix(name, "AWS::") && (!ok || !s.holds(resource["Condition"])) {
		panic("the template refers to " + name + ", which would not exist")
	}
	return name
}

func split(text, separator string) (parts []any) {
	for part := range strings.SplitSeq(text, separator) {
		parts = append(parts, part)
	}
	return parts
}

func join(parts any, separator string) string {
	var texts []string
	for _, part := range parts.([]any) {
		texts = append(texts, fmt.Sprint(part))
	}
	return strings.Join(texts, separator)
}

// Value evaluates a part of the template.
func (s Stack) Value(value any) any {
	switch v := value.(type) {
	case []any:
		list := []any{}
		for _, element := range v {
			if element = s.Value(element); element != (noValue{}) {
				list = append(list, element)
			}
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for name, element := range v {
			if len(v) == 1 && (name == "Ref" || strings.HasPrefix(name, "Fn::")) {
				return s.call(name, element)
			}
			if element = s.Value(element); element != (noValue{}) {
				object[name] = element
			}
		}
		return object
	default:
		return value
	}
}

func (s Stack) call(function string, argument any) any {
	if list, _ := argument.([]any); function == "Fn::If" && s.holds(list[0]) {
		return s.Value(list[1])
	} else if function == "Fn::If" {
		return s.Value(list[2])
	}
	args, isList := s.Value(argument).([]any)
	if !isList {
		args = []any{argument}
	}
	switch function {
	case "Ref", "Fn::GetAtt":
		return s.ref(join(args, "."))
	case "Fn::Sub":
		return regexp.MustCompile(`\$\{.*?\}`).ReplaceAllStringFunc(args[0].(string), func(variable string) string {
			name := variable[2 : len(variable)-1]
			if own, _ := args[len(args)-1].(map[string]any); own[name] != nil {
				return fmt.Sprint(own[name])
			}
			return fmt.Sprint(s.ref(name))
		})
	case "Fn::Split":
		return split(args[1].(string), args[0].(string))
	case "Fn::Join":
		return join(args[1], args[0].(string))
	case "Fn::Equals":
		return args[0] == args[1]
	case "Fn::Contains":
		return slices.Contains(args[0].([]any), args[1])
	case "Fn::Not":
		return !args[0].(bool)
	case "Fn::And":
		return !slices.Contains(args, any(false))
	case "Fn::Or":
		return slices.Contains(args, any(true))
	default:
		panic("the tests cannot evaluate " + function)
	}
}
