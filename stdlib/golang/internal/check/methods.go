package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
)

// extendsEarlierType reports whether file has a method of a type that an earlier file declared.
func extendsEarlierType(file *ast.File, s *script) bool {
	own := TopLevelNames(file)
	return slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		name := receiverName(decl)
		return s.objects[name] != nil && !own[name]
	})
}

// receiverName gives the name of the type that decl is a method of, or "".
func receiverName(decl ast.Decl) string {
	if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil && len(f.Recv.List) == 1 {
		for n := range ast.Preorder(f.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}

// checkLateMethods checks a file that adds methods to earlier types. go/types joins a method only to a type of the
// same check, and leaves one called _ alone. So the file's types are declared first, its methods are checked under
// that name and joined by hand, and then all is checked.
func (u *Universe) checkLateMethods(text Text, s *script) (*Unit, error) {
	typesText, rest := text, text
	typesText.File = withDeclarations(text.File, token.TYPE, token.CONST)
	rest.File = withDeclarations(text.File, token.VAR, token.FUNC)
	declared, err := u.checkIn(s, typesText, false)
	if err != nil {
		return nil, err
	}
	declared.Keep()
	names := map[*ast.FuncDecl]string{}
	for _, decl := range rest.File.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil {
			names[f], f.Name.Name = f.Name.Name, "_"
		}
	}
	if _, err := u.checkIn(s, rest, true); err != nil {
		return nil, err
	}
	joined := map[*ast.FuncDecl]*types.Func{}
	for decl, name := range names {
		signature := u.Info.Defs[decl.Name].(*types.Func).Signature()
		joined[decl] = u.join(signature.Recv().Type(), types.NewFunc(decl.Name.Pos(), s.Package, name, signature))
		delete(u.Declarations, joined[decl])
	}
	unit, err := u.checkIn(s, rest, false)
	if err != nil {
		return nil, err
	}
	for decl, method := range joined {
		decl.Name.Name, u.Declarations[method] = names[decl], decl
	}
	return unit, nil
}

// join adds method to the type of its receiver, in the place of one with the same name. It gives the object that the
// type then has.
func (u *Universe) join(receiver types.Type, method *types.Func) *types.Func {
	if pointer, ok := types.Unalias(receiver).(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	named := types.Unalias(receiver).(*types.Named).Origin()
	defer u.refreshInstances(named)
	for earlier := range named.Methods() {
		if earlier.Name() == method.Name() {
			*earlier = *method
			return earlier
		}
	}
	named.AddMethod(method)
	return method
}

// refreshInstances replaces, in place, the instances of a generic type that scripts have used. An instance lists its
// methods once, and would never see a later one.
func (u *Universe) refreshInstances(generic *types.Named) {
	if generic.TypeParams().Len() == 0 {
		return
	}
	for _, known := range u.Info.Types {
		t := types.Unalias(known.Type)
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if instance, ok := t.(*types.Named); ok && instance != generic && instance.Origin() == generic {
			reflect.ValueOf(instance).Elem().Set(reflect.ValueOf(Fresh(instance)).Elem())
		}
	}
}

// Fresh gives a type that is identical to t and has the latest methods, if t is or points to a generic type.
func Fresh(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Pointer:
		return types.NewPointer(Fresh(t.Elem()))
	case *types.Named:
		if arguments := slices.Collect(t.TypeArgs().Types()); len(arguments) > 0 {
			instance, _ := types.Instantiate(nil, t.Origin(), arguments, false) // it fails only to validate
			return instance
		}
	}
	return t
}

// withDeclarations copies file with only its imports and its declarations of the given kinds.
func withDeclarations(file *ast.File, kinds ...token.Token) *ast.File {
	part := *file
	part.Decls = slices.DeleteFunc(slices.Clone(file.Decls), func(decl ast.Decl) bool {
		kind := token.FUNC
		if general, ok := decl.(*ast.GenDecl); ok {
			kind = general.Tok
		}
		return kind != token.IMPORT && !slices.Contains(kinds, kind)
	})
	return &part
}
