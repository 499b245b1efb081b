// Who uses each exported function and method, by Go's type checker.
// Usage, in the module's folder: code_oracle MODULE FILE...
package main

import (
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path"
)

var (
	positions = token.NewFileSet()
	standard  = importer.ForCompiler(positions, "source", nil)
	info      = types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
)

// module checks each of its packages once, so that all share the same objects.
type module struct {
	files   map[string][]*ast.File
	checked map[string]*types.Package
}

func (m module) Import(name string) (*types.Package, error) {
	if m.files[name] == nil {
		return standard.Import(name)
	}
	if m.checked[name] == nil {
		// Files for different build tags define some names twice.
		config := types.Config{Importer: m, Error: func(error) {}}
		m.checked[name], _ = config.Check(name, positions, m.files[name], &info)
	}
	return m.checked[name], nil
}

// dispatches says whether a call of an interface's method may arrive at a method.
func dispatches(called, method *types.Func) bool {
	from, to := called.Signature().Recv(), method.Signature().Recv()
	if from == nil || to == nil || called.Name() != method.Name() {
		return false
	}
	wanted, ok := from.Type().Underlying().(*types.Interface)
	return ok && (types.Implements(to.Type(), wanted) || types.Implements(types.NewPointer(to.Type()), wanted))
}

func report(definition *ast.FuncDecl, function *types.Func) {
	using, related := []string{}, []string{}
	for name, object := range info.Uses {
		used, ok := object.(*types.Func)
		if !ok || (definition.Pos() <= name.Pos() && name.Pos() < definition.End()) {
			continue
		}
		file := positions.Position(name.Pos()).Filename
		if used.Origin() == function {
			using, related = append(using, file), append(related, file)
		} else if dispatches(used, function) {
			related = append(related, file)
		}
	}
	at := positions.Position(definition.Name.Pos())
	json.NewEncoder(os.Stdout).Encode(map[string]any{
		"name": function.Name(), "path": at.Filename, "line": at.Line, "using": using, "related": related,
	})
}

func main() {
	m := module{map[string][]*ast.File{}, map[string]*types.Package{}}
	for _, name := range os.Args[2:] {
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			log.Fatal(err)
		}
		owner := path.Join(os.Args[1], path.Dir(name))
		m.files[owner] = append(m.files[owner], file)
	}
	for name := range m.files {
		m.Import(name)
	}
	for _, files := range m.files {
		for _, file := range files {
			for _, each := range file.Decls {
				if definition, ok := each.(*ast.FuncDecl); ok && definition.Name.IsExported() {
					if function, ok := info.Defs[definition.Name].(*types.Func); ok {
						report(definition, function)
					}
				}
			}
		}
	}
}
