package kernelir

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// A Program is the functions that are printed together. Set its fields before building any.
type Program struct {
	// Prefix starts every name that the printed source declares, so that several sources can share a build.
	Prefix string
	// Checked has arithmetic report overflow, lost digits and division by zero. It applies to nodes with a Place.
	Checked bool
	// Zeroed starts every variable at zero, for code that may read one that it has not assigned.
	Zeroed bool
	// GroupSize and Shuffles decide how group operations are done.
	GroupSize int
	Shuffles  Shuffles

	// Sites are the places that can report, and Report is the array in which they do. It is nil if none can.
	Sites  []Site
	Report *Var

	checkers map[checker]*Func
	scratch  map[scratchKey]*Var
}

// A StmtKind is what a statement does.
type StmtKind uint8

// The kinds of statement.
const (
	Assign   StmtKind = iota // evaluates Args[0], and gives its results to Vars, if there are any
	If                       // tests Args[0]
	Block                    // runs Body once, unless that is continued
	While                    // repeats Body while Args[0] holds, or with no Args until it is left; only passes make it
	Break                    // leaves Target
	Continue                 // starts Target again
	Return                   // gives Args, or zeros if there are none
)

// A Stmt is a statement.
type Stmt struct {
	Kind       StmtKind
	Place      Place
	Vars       []*Var
	Args       []*Expr
	Body, Else []*Stmt
	Target     *Stmt
}

// walk calls visit for each statement, and then for those within it.
func walk(stmts []*Stmt, visit func(*Stmt)) {
	for _, s := range stmts {
		visit(s)
		walk(s.Body, visit)
		walk(s.Else, visit)
	}
}

// walkExprs calls visit for every node of the expressions of s itself.
func (s *Stmt) walkExprs(visit func(*Expr)) {
	for _, arg := range s.Args {
		arg.Walk(visit)
	}
}

// rewrite replaces each expression of s itself.
func (s *Stmt) rewrite(f func(*Expr) *Expr) {
	for i, arg := range s.Args {
		s.Args[i] = f(arg)
	}
}

// A Func is a finished function.
type Func struct {
	Name    string
	Params  []*Var
	Results []*dtype.Type
	Body    []*Stmt
	// Free are the variables that it uses and does not make. They are parameters too, after Params. A kernel
	// declares the local arrays among them.
	Free    []*Var
	Effects Effects

	written  map[*Var]bool
	returned interval
}

// ResultFits reports whether the integer that f gives is proved to lie within the range of s.
func (f *Func) ResultFits(s dtype.Scalar) bool { return f.returned.within(rangeOf(s.Type())) }

// Writes reports whether f may change the array v.
func (f *Func) Writes(v *Var) bool { return f.written[v] }

// A Builder writes the body of one function.
type Builder struct {
	*Program
	// Place is given to the statements and nodes that are added.
	Place Place

	root, current *Stmt
}

// NewBuilder starts a function.
func (p *Program) NewBuilder() *Builder {
	root := &Stmt{Kind: Block}
	return &Builder{Program: p, root: root, current: root}
}

func (b *Builder) add(s *Stmt) *Stmt {
	s.Place = b.Place
	if b.Place != 0 {
		s.rewrite(b.placed)
	}
	b.current.Body = append(b.current.Body, s)
	return s
}

// placed gives the builder's place to the operations in e that have none.
func (b *Builder) placed(e *Expr) *Expr {
	if len(e.Args) == 0 || e.Place != 0 {
		return e
	}
	copied := *e.mapArgs(b.placed)
	copied.Place = b.Place
	return &copied
}

// Assign sets v.
func (b *Builder) Assign(v *Var, e *Expr) { b.add(&Stmt{Vars: []*Var{v}, Args: []*Expr{e}}) }

// Do evaluates e for its effects.
func (b *Builder) Do(e *Expr) { b.add(&Stmt{Args: []*Expr{e}}) }

// Copy evaluates e here, into a new variable.
func (b *Builder) Copy(e *Expr) *Expr {
	v := &Var{Type: e.Type}
	b.Assign(v, e)
	return Ref(v)
}

// Let is Copy, unless e is only a constant or a variable.
func (b *Builder) Let(e *Expr) *Expr {
	if len(e.Args) == 0 {
		return e
	}
	return b.Copy(e)
}

// Named is Copy into a variable that the C shows under this name.
func (b *Builder) Named(name string, e *Expr) *Expr {
	ref := b.Copy(e)
	ref.Var.Name, ref.Var.Keep = name, true
	return ref
}

// AssignAll sets the variables at once, so that none of the values sees another's assignment.
func (b *Builder) AssignAll(vars []*Var, values []*Expr) {
	saved := make([]*Expr, len(vars))
	for i, e := range values {
		if e.Var != vars[i] {
			saved[i] = b.Copy(e)
		}
	}
	for i, e := range saved {
		if e != nil {
			b.Assign(vars[i], e)
		}
	}
}

// Call calls f here, and gives its results.
func (b *Builder) Call(f *Func, args ...*Expr) []*Expr {
	s := &Stmt{Args: []*Expr{Call(f, args...)}}
	var results []*Expr
	for _, t := range f.Results {
		v := &Var{Type: t}
		s.Vars = append(s.Vars, v)
		results = append(results, Ref(v))
	}
	b.add(s)
	return results
}

// Block adds an empty block, to be filled through [Builder.Within].
func (b *Builder) Block() *Stmt { return b.add(&Stmt{Kind: Block}) }

// Within has what write adds go to the end of block.
func (b *Builder) Within(block *Stmt, write func()) {
	outer := b.current
	defer func() { b.current = outer }()
	b.current = block
	write()
}

// If adds a branch. Either arm may be nil.
func (b *Builder) If(test *Expr, then, otherwise func()) {
	s := b.add(&Stmt{Kind: If, Args: []*Expr{test}})
	s.Body = b.arm(then)
	s.Else = b.arm(otherwise)
}

func (b *Builder) arm(write func()) []*Stmt {
	block := &Stmt{Kind: Block}
	if write != nil {
		b.Within(block, write)
	}
	return block.Body
}

// While adds a loop that evaluates test before each turn.
func (b *Builder) While(test *Expr, body func()) {
	loop := b.Block()
	b.Within(loop, func() {
		b.If(test, func() {
			body()
			b.Continue(loop)
		}, nil)
	})
}

// For adds a loop that counts from start up to end, without that.
func (b *Builder) For(start, end *Expr, body func(i *Expr)) {
	i := b.Named("i", start)
	b.While(Compare(OpLess, i, end), func() {
		body(i)
		b.Assign(i.Var, Binary(OpAdd, i, Int(i.Scalar(), 1)))
	})
}

// Break leaves an enclosing block.
func (b *Builder) Break(block *Stmt) { b.add(&Stmt{Kind: Break, Target: block}) }

// Continue starts an enclosing block again.
func (b *Builder) Continue(block *Stmt) { b.add(&Stmt{Kind: Continue, Target: block}) }

// Enclose moves what block holds so far into a new block within it, and gives that. Breaking from the new block leads
// to what is added to block from now on. Reaching its end leaves block, as before.
func (b *Builder) Enclose(block *Stmt) *Stmt {
	inner := &Stmt{Kind: Block, Body: append(block.Body, &Stmt{Kind: Break, Target: block})}
	block.Body = []*Stmt{inner}
	return inner
}

// Return leaves the function. With no values, its results are zeros.
func (b *Builder) Return(values ...*Expr) { b.add(&Stmt{Kind: Return, Args: slices.Clone(values)}) }

// Finish runs the passes over what was built, and gives the function.
func (b *Builder) Finish(name string, params []*Var, results []*dtype.Type) *Func {
	body := simplifyJumps(b.root.Body)
	body = removeDeadCode(body)
	body = substitute(body, params)
	body = structureLoops(body)
	returned := proveSafe(body, params)
	if b.Checked {
		b.addChecks(body)
	}
	trustIndices(body)

	f := &Func{Name: name, Params: params, Results: results, Body: body, returned: returned}
	f.summarize()
	return f
}

// summarize finds the free variables and the effects of f.
func (f *Func) summarize() {
	f.written = map[*Var]bool{}
	known := map[*Var]bool{}
	for _, v := range f.Params {
		known[v] = true
	}
	walk(f.Body, func(s *Stmt) {
		for _, v := range s.declared() {
			known[v] = true
		}
	})
	walk(f.Body, func(s *Stmt) {
		s.walkExprs(func(e *Expr) {
			f.Effects |= e.Effects
			if e.Op == OpWritable {
				f.written[e.Var] = true
			}
			if e.Var != nil && e.Var.Space != Constant && !known[e.Var] {
				known[e.Var] = true
				f.Free = append(f.Free, e.Var)
			}
		})
	})
}

// declared lists the variables that s makes its function's own.
func (s *Stmt) declared() []*Var {
	if s.Kind == Assign && s.Args[0].Op == OpClear {
		return []*Var{s.Args[0].Args[0].Var}
	}
	return s.Vars
}
