package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Constant is a constant whose value is a string literal.
type Constant struct {
	// Type is written as reflect writes it, such as record.CaseKind. It is empty for an untyped constant.
	Type        string
	Name, Value string
}

// Declarations is what the source says about stored data, and reflection cannot find.
type Declarations struct {
	Constants []Constant
	// StoreTags has the names in each struct's `store` tags, by the struct's name, such as payment.Order.
	StoreTags map[string][]string
}

// Under parses all the Go source below a directory, except for tests.
func Under(t *testing.T, root string) (found Declarations) {
	t.Helper()
	found.StoreTags = map[string][]string{}
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return found.addFile(path)
	}))
	return found
}

// addFile adds the declarations of one Go file. It skips tests, and files that are not Go.
func (d *Declarations) addFile(path string) error {
	if filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
		return nil
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			d.addStoreTags(file.Name.Name, node)
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				if node.Tok == token.CONST {
					d.addConstants(file.Name.Name, spec.(*ast.ValueSpec))
				}
			}
		}
	}
	return nil
}

func (d *Declarations) addStoreTags(pkg string, spec *ast.TypeSpec) {
	owner := pkg + "." + spec.Name.Name
	for node := range ast.Preorder(spec) {
		if field, ok := node.(*ast.Field); ok && field.Tag != nil {
			tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("store")
			if name, _, _ := strings.Cut(tag, ","); name != "" && name != "-" {
				d.StoreTags[owner] = append(d.StoreTags[owner], name)
			}
		}
	}
}

func (d *Declarations) addConstants(pkg string, spec *ast.ValueSpec) {
	for i, value := range spec.Values {
		typeOf := spec.Type
		if conversion, ok := value.(*ast.CallExpr); ok && len(conversion.Args) == 1 {
			typeOf, value = conversion.Fun, conversion.Args[0]
		}
		literal, ok := value.(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING {
			continue
		}
		constant := Constant{Name: spec.Names[i].Name}
		constant.Value, _ = strconv.Unquote(literal.Value) // the parser has checked the literal
		if local, ok := typeOf.(*ast.Ident); ok {
			constant.Type = pkg + "." + local.Name
		} else if typeOf != nil {
			constant.Type = types.ExprString(typeOf)
		}
		d.Constants = append(d.Constants, constant)
	}
}
