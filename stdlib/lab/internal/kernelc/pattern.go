package kernelc

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

// A pattern is a value that may have holes: numbers, booleans, symbols and optionals with no expression. It describes
// all the values that can arrive at some place, and each hole is a variable there.

// join gives the pattern of a and b. That is a itself, if it covers b already. A nil a stands for no value yet.
func (u *unit) join(a, b value) value {
	if a == nil {
		return b
	}
	if a == b || sameConstant(a, b) {
		return a
	}
	if _, ok := a.(*unusable); ok {
		return a
	}
	if _, ok := b.(*unusable); ok {
		return b
	}
	if joined := u.joinAlike(a, b); joined != nil {
		return joined
	}
	_, aIsBoolean := a.(*boolean)
	_, bIsBoolean := b.(*boolean)
	var joined value
	switch {
	case aIsBoolean && !isFalse(a) && hasTruth(b):
		joined = testHole(a)
	case bIsBoolean && !isFalse(b) && hasTruth(a):
		joined = testHole(a)
	case isFalse(a) || isFalse(b) || isOptional(a) || isOptional(b):
		joined = u.joinOptional(a, b)
	}
	if joined == nil {
		return &unusable{first: a, second: b, pos: u.pos}
	}
	return joined
}

func sameConstant(a, b value) bool {
	switch a := a.(type) {
	case *number:
		b, ok := b.(*number)
		return ok && a.isKnown && b.isKnown && a.constant == b.constant
	case *boolean:
		b, ok := b.(*boolean)
		if !ok {
			return false
		}
		x, xIsKnown := a.known()
		y, yIsKnown := b.known()
		return xIsKnown && yIsKnown && x == y
	}
	return false
}

func isOptional(v value) bool {
	_, ok := v.(*optional)
	return ok
}

// hasTruth reports whether v is something that code would join with a boolean in order to test it.
func hasTruth(v value) bool {
	t, isTuple := v.(*tuple)
	return v != value(void) && (!isTuple || t.kind != severalKind)
}

func testHole(a value) value {
	if b, ok := a.(*boolean); ok && b.expr == nil && b.onlyTest {
		return a
	}
	return &boolean{onlyTest: true}
}

// joinAlike joins two values of one kind. It gives nil for others.
func (u *unit) joinAlike(a, b value) value {
	switch a := a.(type) {
	case *number:
		switch b := b.(type) {
		case *number:
			return u.joinNumbers(a, b)
		case *complexNumber:
			return u.complexHole()
		}
	case *complexNumber:
		if isNumeric(b) && a.re.expr == nil {
			return a
		} else if isNumeric(b) {
			return u.complexHole()
		}
	case *boolean:
		if b, ok := b.(*boolean); ok && a.expr == nil && (a.onlyTest || !b.onlyTest) {
			return a
		} else if ok {
			return &boolean{onlyTest: a.onlyTest || b.onlyTest}
		}
	case *tuple:
		if b, ok := b.(*tuple); ok && a.hasShapeOf(b) {
			return u.joinTuples(a, b)
		}
	case *symbol:
		if isSymbol(b) && a.expr == nil {
			return a
		}
	}
	if isSymbol(a) && isSymbol(b) {
		return &symbol{}
	}
	return nil
}

func isNumeric(v value) bool {
	switch v.(type) {
	case *number, *complexNumber:
		return true
	}
	return false
}

func isSymbol(v value) bool {
	d, isDatum := v.(datum)
	_, isChosen := v.(*symbol)
	return isChosen || isDatum && d.Kind() == interp.KindSymbol
}

func (u *unit) complexHole() *complexNumber {
	part := &number{numberType: numeric(u.real)}
	return &complexNumber{part, part}
}

func (t *tuple) hasShapeOf(other *tuple) bool {
	return t.kind == other.kind && t.record == other.record && len(t.items) == len(other.items)
}

// mapItems is t with other items. It is t itself if none differs.
func (t *tuple) mapItems(f func(i int, item value) value) *tuple {
	result := t
	for i, item := range t.items {
		mapped := f(i, item)
		if mapped == item {
			continue
		}
		if result == t {
			result = &tuple{kind: t.kind, record: t.record, declared: t.declared, items: slices.Clone(t.items)}
		}
		result.items[i] = mapped
	}
	return result
}

func (u *unit) joinTuples(a, b *tuple) value {
	return a.mapItems(func(i int, item value) value { return u.join(item, b.items[i]) })
}

// joinOptional joins values of which one may be #f. It gives nil if no variable can hold them.
func (u *unit) joinOptional(a, b value) value {
	var content value
	for _, v := range []value{a, b} {
		if o, ok := v.(*optional); ok {
			v = o.content
		}
		if !isFalse(v) {
			content = u.join(content, u.loosen(v))
		}
	}
	if !isData(content) {
		return nil
	}
	if n, ok := content.(*number); ok && n.isElement { // a test of it now asks whether there is one
		plain := *n
		plain.isElement = false
		content = &plain
	}
	if o, ok := a.(*optional); ok && o.present == nil && o.content == content {
		return a
	}
	return &optional{content: content}
}

// isData reports whether variables and constants can hold all of v.
func isData(v value) bool {
	switch v := v.(type) {
	case *number, *boolean, *complexNumber, *symbol, *optional, datum:
		return true
	case *tuple:
		return !slices.ContainsFunc(v.items, func(item value) bool { return !isData(item) })
	}
	return false
}

// firstUnusable finds a part of the pattern p that no variable can hold.
func firstUnusable(p value) *unusable {
	switch p := p.(type) {
	case *unusable:
		return p
	case *tuple:
		for _, item := range p.items {
			if x := firstUnusable(item); x != nil {
				return x
			}
		}
	}
	return nil
}

// loosen makes a hole of all that can be one in v, save for #f, which may yet be joined with anything.
func (u *unit) loosen(v value) value {
	switch v := v.(type) {
	case *number:
		return u.joinNumbers(v, v)
	case *complexNumber, *symbol:
		return u.joinAlike(v, v)
	case *boolean:
		if !isFalse(v) {
			return u.joinAlike(v, v)
		}
	case *optional:
		if v.present != nil {
			return &optional{content: u.loosen(v.content)}
		}
	case *tuple:
		return v.mapItems(func(_ int, item value) value { return u.loosen(item) })
	}
	return v
}

// generalise gives v the holes of a pattern from an earlier attempt. What else that has is out of date.
func (u *unit) generalise(v, earlier value) value {
	switch earlier := earlier.(type) {
	case *tuple:
		if t, ok := v.(*tuple); ok && t.hasShapeOf(earlier) {
			return t.mapItems(func(i int, item value) value { return u.generalise(item, earlier.items[i]) })
		}
	default:
		if isHole(earlier) {
			if joined := u.join(earlier, v); firstUnusable(joined) == nil {
				return joined
			}
		}
	}
	return v
}

func isHole(p value) bool {
	switch p := p.(type) {
	case *number:
		return p.expr == nil
	case *complexNumber:
		return p.re.expr == nil
	case *boolean:
		return p.expr == nil
	case *symbol:
		return p.expr == nil
	case *optional:
		return p.present == nil
	}
	return false
}

// flatten appends what v has for each variable of the pattern p, which covers it. A nil v has zeros.
func (u *unit) flatten(exprs []*ir.Expr, v, p value) []*ir.Expr {
	if t, ok := p.(*tuple); ok {
		given, _ := v.(*tuple)
		for i, item := range t.items {
			var part value
			if given != nil {
				part = given.items[i]
			}
			exprs = u.flatten(exprs, part, item)
		}
		return exprs
	}
	if !isHole(p) {
		return exprs
	}
	switch p := p.(type) {
	case *number:
		n, _ := v.(*number)
		return u.flattenNumber(exprs, n, p)
	case *complexNumber:
		z := u.asComplex(cmp.Or(v, value(u.integer(0))))
		return append(exprs, u.convert(z.re, u.real), u.convert(z.im, u.real))
	case *symbol:
		return append(exprs, u.symbolIndex(v))
	case *optional:
		if o, ok := v.(*optional); ok {
			return u.flatten(append(exprs, o.present), o.content, p.content)
		}
		if isFalse(v) {
			v = nil
		}
		return u.flatten(append(exprs, ir.Bool(v != nil)), v, p.content)
	}
	switch v := v.(type) {
	case *boolean:
		return append(exprs, v.expr)
	case *optional:
		return append(exprs, v.present)
	}
	return append(exprs, ir.Bool(v != nil))
}

func (u *unit) flattenNumber(exprs []*ir.Expr, n, hole *number) []*ir.Expr {
	if n == nil {
		n = u.integer(0)
	}
	if hole.fraction == nil {
		return append(exprs, u.convert(n, hole.held()))
	}
	f := u.fractionOf(n)
	return append(exprs,
		u.convert(f.numerator, hole.fraction.numerator.held()),
		u.convert(f.denominator, hole.fraction.denominator.held()))
}

// symbolIndex is the number by which the device knows the symbol v. A nil v has any.
func (u *unit) symbolIndex(v value) *ir.Expr {
	switch v := v.(type) {
	case *symbol:
		return v.expr
	case datum:
		if !slices.Contains(*u.symbols, v.Value) {
			*u.symbols = append(*u.symbols, v.Value)
		}
		return ir.Int(dtype.Int, int64(slices.Index(*u.symbols, v.Value)))
	}
	return ir.Int(dtype.Int, 0)
}

// variablesFor makes the variables of the pattern p.
func (u *unit) variablesFor(p value) (vars []*ir.Var) {
	for _, zero := range u.flatten(nil, nil, p) {
		vars = append(vars, &ir.Var{Name: "result", Type: zero.Type})
	}
	return vars
}

func refsTo(vars []*ir.Var) []*ir.Expr {
	refs := make([]*ir.Expr, len(vars))
	for i, v := range vars {
		refs[i] = ir.Ref(v)
	}
	return refs
}

// assemble is the reverse of flatten: it fills the holes of p with exprs, which come from those sources.
func (u *unit) assemble(p value, exprs []*ir.Expr, from sources) value {
	next := func() *ir.Expr {
		e := exprs[0]
		exprs = exprs[1:]
		return e
	}
	var fill func(p value) value
	fill = func(p value) value {
		switch p := p.(type) {
		case *tuple:
			return p.mapItems(func(_ int, item value) value { return fill(item) })
		case *unusable:
			return &unusable{p.first, p.second, p.pos, p.sources.with(from)}
		}
		if !isHole(p) {
			return p
		}
		switch p := p.(type) {
		case *number:
			if f := p.fraction; f != nil {
				return u.ratio(fill(f.numerator).(*number), fill(f.denominator).(*number))
			}
			return &number{numberType: p.numberType, expr: next(), sources: from}
		case *complexNumber:
			return &complexNumber{fill(p.re).(*number), fill(p.im).(*number)}
		case *boolean:
			return &boolean{expr: next(), onlyTest: p.onlyTest, sources: from}
		case *optional:
			return &optional{present: next(), content: fill(p.content), sources: from}
		}
		return &symbol{next()}
	}
	return fill(p)
}

// nameParts names the variables that hold v, unless the user has done so. If keep is set, they will show in the C.
func nameParts(v value, name string, keep bool) {
	switch v := v.(type) {
	case *number:
		nameVariable(v.expr, name, keep)
	case *boolean:
		nameVariable(v.expr, name, keep)
	case *symbol:
		nameVariable(v.expr, name, keep)
	case *complexNumber:
		nameParts(v.re, name+"-re", keep)
		nameParts(v.im, name+"-im", keep)
	case *optional:
		nameVariable(v.present, "has-"+name, keep)
		nameParts(v.content, name, keep)
	case *tuple:
		v.nameItems(name, keep)
	}
}

func (t *tuple) nameItems(name string, keep bool) {
	const lanes = "xyzw"
	if len(t.items) > maxFunctionValues {
		return // a walk along a long list would name all the rest at each step
	}
	for i, item := range t.items {
		switch n, _ := item.(*number); {
		case n != nil && n.expr.Op == ir.OpMember:
			nameVariable(n.expr.Args[0], name, keep)
		case t.kind == recordKind:
			nameParts(item, name+"-"+t.record.Fields()[i], keep)
		case n != nil && len(t.items) <= len(lanes):
			nameParts(item, name+"-"+lanes[i:i+1], keep)
		default:
			nameParts(item, name+"-"+strconv.Itoa(i), keep)
		}
	}
}

func nameVariable(e *ir.Expr, name string, keep bool) {
	if v := e.Var; v != nil && !v.Keep && (keep || v.Name == "" || v.Name == "result") {
		v.Name, v.Keep = name, keep
	}
}
