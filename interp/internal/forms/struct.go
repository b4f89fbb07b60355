package forms

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A structInfo is what later forms know of a struct, through its name.
//
// Their code reaches the type through that name as well, which as an expression is the constructor.
// So it works wherever the name is visible, whatever became of the accessors' names.
type structInfo struct {
	name      string
	fields    []string // the parent's first
	inherited int
	parent    *structInfo
	exports   []*node
	// constructors are the struct's name, and the other name of its constructor if it has one.
	constructors []string
}

// Exports lists the identifiers that struct-out provides.
func (s *structInfo) Exports() []*syntax.Node { return s.exports }

// fieldIndex finds a field that the struct declares itself.
func (s *structInfo) fieldIndex(x expansion, field *node) (int, error) {
	if i := slices.IndexFunc(s.fields[s.inherited:], field.Spelled); i >= 0 {
		return s.inherited + i, nil
	}
	return 0, x.Errorf(field, "%s itself declares no such field; its fields are %v", s.name, s.fields[s.inherited:])
}

// findStruct gives what is known of the struct that id names, and an expression for its type.
// info is nil if id names no struct.
func findStruct(x expansion, id *node) (info *structInfo, typeExpr *node) {
	if !id.IsIdentifier() {
		return nil, nil
	}
	if info, ok := x.Static(id).(*structInfo); ok {
		return info, id
	}
	if t := exceptionType(x.Builtin(id)); t != nil {
		return infoOf(t), x.Build("'$0", describe(t))
	}
	return nil, nil
}

func infoOf(t *value.StructType) *structInfo {
	if t == nil {
		return nil
	}
	return &structInfo{name: t.Name, fields: t.Fields, inherited: inheritedFields(t), parent: infoOf(t.Parent)}
}

func requireStruct(x expansion, id *node) (info *structInfo, typeExpr *node, err error) {
	if info, typeExpr = findStruct(x, id); info == nil {
		err = x.Errorf(id, "identifier is not bound to a structure type")
	}
	return info, typeExpr, err
}

// A structForm is a parsed struct or define-struct.
type structForm struct {
	x       expansion
	id      *node
	info    *structInfo
	mutable []bool // for each field of its own
	// constructor is the constructor's name where it has one beside id.
	constructor *node
	// arguments are the keyword arguments of %struct-type.
	arguments map[string]*node
}

func structDecls() []library.Decl {
	const example = "(let () (struct scale (k) #:property prop:procedure (λ (s x) (* (scale-k s) x))) ((scale 2) 21)) => 42"
	const writer = `(λ (v out mode) (write-string "tag" out))`
	return []library.Decl{
		{
			Sig: "(struct name [parent] (field ...) option ...)",
			Doc: "Defines the constructor name, the predicate name? and an accessor name-field for each field. " +
				"A field written [field #:mutable] also gets set-name-field!. The options are #:transparent, #:mutable, #:guard, " +
				"#:prefab, #:constructor-name, #:extra-constructor-name, #:property and #:methods.",
			Example: "(let () (struct point (x y) #:transparent) (point-y (point 1 2))) => 2",
			Macro:   expandStruct,
		},
		{
			Sig:     "(define-struct name-or-(name parent) (field ...) option ...)",
			Doc:     "Like struct, and also defines the constructor as make-name.",
			Example: "(let () (define-struct point (x y)) (point-x (make-point 1 2))) => 1",
			Macro:   expandDefineStruct,
		},
		{
			Sig:     "(struct-copy name instance [field [#:parent parent] expr] ...)",
			Doc:     "Makes a new instance of the struct name, with the fields of instance but for those given.",
			Example: "(let () (struct point (x y) #:transparent) (struct-copy point (point 1 2) [y 5])) => (point 1 5)",
			Macro:   expandStructCopy,
		},
		keywordOf("struct", "prop:procedure", "After #:property, makes instances callable: it takes a procedure that gets the instance first, or the index of a field that holds a procedure.", example),
		keywordOf("struct", "struct-field-index", "After #:property prop:procedure, (struct-field-index field) is the index of that field.",
			"(let () (struct op (run) #:property prop:procedure (struct-field-index run)) ((op +) 1 2)) => 3"),
		keywordOf("struct", "gen:equal+hash", "After #:methods, is followed by a list that defines (equal-proc a b equal?) and (hash-proc v hash), for equal? and hash tables.",
			"(let () (struct id (n) #:methods gen:equal+hash [(define (equal-proc a b same?) (= (id-n a) (id-n b))) (define (hash-proc v hash) 1)]) (equal? (id 1) (id 1.0))) => #t"),
		keywordOf("struct", "prop:equal+hash", "After #:property, takes a list of the procedures that gen:equal+hash defines.",
			"(let () (struct blank (n) #:property prop:equal+hash (list (λ (a b same?) #t) (λ (v hash) 1) (λ (v hash) 1))) (equal? (blank 1) (blank 2))) => #t"),
		keywordOf("struct", "prop:sequence", "After #:property, lets for run over instances: it takes a procedure from an instance to a sequence.",
			"(let () (struct bag (items) #:property prop:sequence (λ (b) (bag-items b))) (for/sum ([n (bag '(1 2))]) n)) => 3"),
		keywordOf("struct", "prop:custom-write", "After #:property, gives the procedure of instance, port and mode that prints instances.",
			`(let () (struct tag () #:property prop:custom-write `+writer+`) (format "~a" (tag))) => "tag"`),
		keywordOf("struct", "gen:custom-write", "After #:methods, is followed by a list that defines write-proc, a procedure of instance, port and mode that prints instances.",
			`(let () (struct tag () #:methods gen:custom-write [(define write-proc `+writer+`)]) (format "~a" (tag))) => "tag"`),
	}
}

// keywordOf declares a name that has a meaning only inside the form owner.
func keywordOf(owner, name, doc, example string) library.Decl {
	return library.Decl{Sig: name, Doc: doc, Example: example, Macro: func(x expansion, form *node) (*node, error) {
		return nil, x.Errorf(form, "not in %s", owner)
	}}
}

func expandStruct(x expansion, form *node) (*node, error) {
	args, err := operands(x, form, 2, "(struct name (field ...) option ...)")
	if err != nil {
		return nil, err
	}
	if len(args) > 2 && args[1].IsIdentifier() {
		return defineStruct(x, args[0], args[1], args[2], args[3:], false)
	}
	return defineStruct(x, args[0], nil, args[1], args[2:], false)
}

func expandDefineStruct(x expansion, form *node) (*node, error) {
	args, err := operands(x, form, 2, "(define-struct name (field ...) option ...)")
	if err != nil {
		return nil, err
	}
	if hasLength(args[0], 2) {
		return defineStruct(x, args[0].Items[0], args[0].Items[1], args[1], args[2:], true)
	}
	return defineStruct(x, args[0], nil, args[1], args[2:], true)
}

func defineStruct(x expansion, id, parent, fields *node, options []*node, withMake bool) (*node, error) {
	if !id.IsIdentifier() {
		return nil, x.Errorf(id, "expected an identifier for the structure type name")
	}
	s := structForm{x: x, id: id, info: &structInfo{name: id.Datum.Name()}, arguments: map[string]*node{}}
	if withMake {
		s.constructor = id.Derive("make-" + s.info.name)
	}
	if parent != nil {
		info, typeExpr, err := requireStruct(x, parent)
		if err != nil {
			return nil, err
		}
		s.info.fields, s.info.inherited = slices.Clone(info.fields), len(info.fields)
		s.info.parent, s.arguments["parent"] = info, typeExpr
	}
	if err := s.parseFields(fields); err != nil {
		return nil, err
	}
	for len(options) > 0 {
		used, err := s.parseOption(options)
		if err != nil {
			return nil, err
		}
		options = options[used:]
	}
	if s.arguments["prefab"] != nil && (len(s.arguments) > 1 || slices.Contains(s.mutable, true)) {
		return nil, x.Errorf(id, "a #:prefab struct can have no parent, mutable field or other option")
	}
	return s.definitions(), nil
}

func (s *structForm) parseFields(fields *node) error {
	if !fields.IsList() {
		return s.x.Errorf(fields, "expected a parenthesized sequence of fields")
	}
	seen := map[value.Value]bool{}
	for _, field := range fields.Items {
		var options []*node
		if field.IsList() && len(field.Items) > 0 {
			field, options = field.Items[0], field.Items[1:]
		}
		if !field.IsIdentifier() {
			return s.x.Errorf(field, "expected a field identifier")
		}
		if seen[field.Datum] {
			return s.x.Errorf(field, "duplicate field identifier")
		}
		seen[field.Datum] = true
		for _, option := range options {
			if keywordName(option) != "mutable" {
				return s.x.Errorf(option, "the only field option that is supported is #:mutable")
			}
		}
		s.info.fields, s.mutable = append(s.info.fields, field.Datum.Name()), append(s.mutable, len(options) > 0)
	}
	return nil
}

// parseOption reads the first of options, and tells how many items that took.
func (s *structForm) parseOption(options []*node) (used int, err error) {
	x, keyword := s.x, keywordName(options[0])
	switch keyword {
	case "transparent", "mutable", "authentic", "prefab":
		used = 1
	case "guard", "constructor-name", "extra-constructor-name", "inspector":
		used = 2
	case "property", "methods":
		used = 3
	case "":
		return 0, x.Errorf(options[0], "expected a struct-specification keyword")
	default:
		return 0, x.Errorf(options[0], "the option #:%s is not supported", keyword)
	}
	if len(options) < used {
		return 0, x.Errorf(options[0], "missing operand after #:%s", keyword)
	}
	switch last := options[used-1]; keyword {
	case "mutable":
		s.mutable = slices.Repeat([]bool{true}, len(s.mutable))
	case "inspector":
		if last.Datum != value.False {
			return 0, x.Errorf(last, "the only inspector that is supported is #f")
		}
		fallthrough
	case "transparent":
		err = s.pass(options[0], "transparent", x.Build("#t"))
	case "prefab":
		err = s.pass(options[0], "prefab", x.Build("#t"))
	case "guard":
		err = s.pass(options[0], "guard", last)
	case "constructor-name", "extra-constructor-name":
		if s.constructor = last; !last.IsIdentifier() {
			err = x.Errorf(last, "expected an identifier after #:%s", keyword)
		}
	case "property":
		err = s.parseProperty(options[1], last)
	case "methods":
		err = s.parseMethods(options[1], last)
	}
	return used, err
}

func (s *structForm) parseMethods(name, definitions *node) error {
	if !definitions.IsList() {
		return s.x.Errorf(definitions, "expected a list of definitions")
	}
	switch s.x.Builtin(name) {
	case "gen:custom-write":
		return s.pass(name, "write", s.x.Build("(let () $0 $1)", definitions.Items, name.Derive("write-proc")))
	case "gen:equal+hash":
		return s.passEquality(name, s.x.Build("(let () $0 (list $1 $2))", definitions.Items, name.Derive("equal-proc"), name.Derive("hash-proc")))
	}
	return s.x.Errorf(name, "the only methods that are supported are those of gen:custom-write and gen:equal+hash")
}

func (s *structForm) passEquality(option, procedures *node) error {
	return s.pass(option, "equality", s.x.Build(`(let* ([procedures $0] [same? (car procedures)] [hash (cadr procedures)])
		(cons (lambda (a b) (same? a b equal?)) (lambda (v) (bitwise-and (hash v equal-hash-code) #xFFFFFFFF))))`, procedures))
}

func (s *structForm) parseProperty(property, expr *node) error {
	switch s.x.Builtin(property) {
	case "prop:custom-write":
		return s.pass(property, "write", expr)
	case "prop:sequence":
		return s.pass(property, "sequence", s.x.Build(`(let ([elements $0])
			(lambda (v) (let ([s (elements v)]) (if (sequence? s) s (raise-result-error 'prop:sequence "sequence?" s)))))`, expr))
	case "prop:equal+hash":
		return s.passEquality(property, expr)
	case "prop:procedure":
		if head(s.x, expr) == "struct-field-index" && hasLength(expr, 2) {
			index, err := s.info.fieldIndex(s.x, expr.Items[1])
			if err != nil {
				return err
			}
			expr = s.x.Build("$0", value.Int(index-s.info.inherited))
		}
		return s.pass(property, "procedure", expr)
	}
	return s.x.Errorf(property, "the only properties that are supported are prop:procedure, prop:custom-write, prop:equal+hash and prop:sequence")
}

func (s *structForm) pass(option *node, keyword string, expr *node) error {
	if s.arguments[keyword] != nil {
		return s.x.Errorf(option, "this option is given twice")
	}
	s.arguments[keyword] = expr
	return nil
}

func (s *structForm) definitions() *node {
	x, info := s.x, s.info
	var code, arguments []*node
	define := func(id, expr *node) {
		code, info.exports = append(code, x.Build("(define $0 $1)", id, expr)), append(info.exports, id)
	}
	for _, keyword := range slices.Sorted(maps.Keys(s.arguments)) {
		arguments = append(arguments, x.Build("$0", value.Keyword(keyword)), s.arguments[keyword])
	}
	var own []value.Value
	for _, field := range info.fields[info.inherited:] {
		own = append(own, value.Symbol(field))
	}
	typeID := s.id.Derive("struct:" + info.name)
	define(typeID, x.Build("(%struct-type '$0 '$1 $2)", s.id, value.List(own...), arguments))

	constructor := s.constructor
	info.constructors = []string{info.name}
	if constructor == nil || constructor.Name() == s.id.Name() {
		constructor = x.Fresh(info.name)
		code = append(code, x.Build("(define $0 (%struct-constructor $1 '$2))", constructor, typeID, s.id))
	} else {
		define(constructor, x.Build("(%struct-constructor $0 '$1)", typeID, constructor))
		info.constructors = append(info.constructors, constructor.Datum.Name())
	}
	code = append(code, x.Build("(%define-static $0 $1 $2)", s.id, value.Object(info), constructor))
	info.exports = append(info.exports, s.id)

	define(s.id.Derive(info.name+"?"), x.Build("(%struct-predicate $0)", typeID))
	for i, field := range own {
		index := value.Int(info.inherited + i)
		define(s.id.Derive(accessorName(info.name, field.Name())), x.Build("(%struct-accessor $0 $1)", typeID, index))
		if s.mutable[i] {
			define(s.id.Derive(mutatorName(info.name, field.Name())), x.Build("(%struct-mutator $0 $1)", typeID, index))
		}
	}
	return x.Build("(begin $0)", code)
}

func expandStructCopy(x expansion, form *node) (*node, error) {
	args, err := operands(x, form, 2, "(struct-copy name instance [field expr] ...)")
	if err != nil {
		return nil, err
	}
	info, typeExpr, err := requireStruct(x, args[0])
	if err != nil {
		return nil, err
	}
	fields := make([]*node, len(info.fields))
	var changes []*node
	for _, change := range args[2:] {
		index, err := changedField(x, info, change)
		if err != nil {
			return nil, err
		}
		if fields[index] != nil {
			return nil, x.Errorf(change, "duplicate field assignment")
		}
		fields[index] = x.Fresh("field")
		changes = append(changes, x.Build("[$0 $1]", fields[index], change.Items[len(change.Items)-1]))
	}
	for i := range fields {
		if fields[i] == nil {
			fields[i] = x.Build("(%field original $0)", value.Int(i))
		}
	}
	return x.Build("(let ([original $0]) (if (%instance? $1 original) (let ($2) ($3 $4)) (raise-argument-error 'struct-copy $5 original)))",
		args[1], typeExpr, changes, args[0], fields, value.ImmutableString(info.name+"?")), nil
}

// changedField is the index of the field that a clause of struct-copy names.
func changedField(x expansion, info *structInfo, change *node) (int, error) {
	if hasLength(change, 2) {
		return info.fieldIndex(x, change.Items[0])
	}
	if !hasLength(change, 4) || keywordName(change.Items[1]) != "parent" {
		return 0, x.Errorf(change, "expected [field expr] or [field #:parent name expr]")
	}
	parent, _, err := requireStruct(x, change.Items[2])
	if err != nil {
		return 0, err
	}
	if !info.descendsFrom(parent) {
		return 0, x.Errorf(change.Items[2], "not a parent of %s", info.name)
	}
	return parent.fieldIndex(x, change.Items[0])
}

func (s *structInfo) descendsFrom(ancestor *structInfo) bool {
	for ; s != nil; s = s.parent {
		if s.name == ancestor.name && slices.Equal(s.fields, ancestor.fields) {
			return true
		}
	}
	return false
}
