package ptx

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// A Module is the functions of one PTX text.
type Module struct{ functions map[string]*function }

type function struct {
	result    string   // the name of its result, if it has one
	params    []string // their names
	code      []instruction
	registers map[string]int
}

type instruction struct {
	op        string   // such as "ld"
	modifiers []string // such as "global", "v4" and "f32"
	// kind is the type of the operation. A conversion also has that of its source.
	kind, from scalar
	guard      *operand
	operands   []operand
	lanes      int // of a vector

	target     int  // of a branch, in the function's code
	steersLoop bool // whether the branch goes back, or leaves a loop
	// A call has these, and no operands.
	callee, result string
	args           []string
}

// A scalar is one of PTX's types. Its class is 's', 'u', 'b', 'f' or 'p', or 0 where there is none.
type scalar struct {
	class byte
	bits  int
}

// An operand is a register, a number, a name, a vector of operands, or an address: a register or a name plus a number.
type operand struct {
	register int // or -1
	name     string
	number   uint64
	negated  bool
	items    []operand
}

var (
	// Comments, and the lines that have no semicolon, would confuse the split into statements.
	noise      = regexp.MustCompile(`(?m)//.*|^\s*\.(loc|file)\s.*|^\$?L_*(tmp|func_)\w+:`)
	heading    = regexp.MustCompile(`\.(?:entry|func)\s*(?:\(([^)]*)\)\s*)?([\w$]+)\s*(?:\(([^)]*)\))?[^;{]*\{`)
	paramName  = regexp.MustCompile(`([\w$%]+)(?:\[\d*\])?\s*(?:,|$)`)
	label      = regexp.MustCompile(`^([\w$]+):(?:\s|$)`)
	callSyntax = regexp.MustCompile(`^(?:\(([^)]*)\)\s*,\s*)?([\w$%]+)\s*(?:,\s*\(([^)]*)\))?`)
	operands   = regexp.MustCompile(`\{[^}]*\}|\[[^\]]*\]|[^,\s]+`)
	scalarName = regexp.MustCompile(`^([subf])(8|16|32|64)(x2)?$`)
)

// Parse reads what it can of a PTX text. An instruction that it does not know gives an unknown value when it runs.
func Parse(text string) *Module {
	text = noise.ReplaceAllString(text, "")
	m := &Module{functions: map[string]*function{}}
	for _, at := range heading.FindAllStringSubmatchIndex(text, -1) {
		group := func(i int) string {
			if at[2*i] < 0 {
				return ""
			}
			return strings.TrimSpace(text[at[2*i]:at[2*i+1]])
		}
		f := &function{registers: map[string]int{}}
		if result := paramName.FindStringSubmatch(group(1)); result != nil {
			f.result = result[1]
		}
		for _, param := range paramName.FindAllStringSubmatch(group(3), -1) {
			f.params = append(f.params, param[1])
		}
		f.parseBody(upToClosingBrace(text[at[1]:]))
		m.functions[group(2)] = f
	}
	return m
}

func upToClosingBrace(text string) string {
	depth := 0
	for i, c := range []byte(text) {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth == 0:
			return text[:i]
		case c == '}':
			depth--
		}
	}
	return text
}

func isSpaceOrBrace(r rune) bool { return unicode.IsSpace(r) || r == '{' || r == '}' }

func (f *function) parseBody(body string) {
	labels := map[string]int{}
	for statement := range strings.SplitSeq(body, ";") {
		statement = strings.TrimLeftFunc(statement, isSpaceOrBrace)
		for m := label.FindStringSubmatch(statement); m != nil; m = label.FindStringSubmatch(statement) {
			labels[m[1]] = len(f.code)
			statement = strings.TrimLeftFunc(statement[len(m[0]):], isSpaceOrBrace)
		}
		if statement != "" && statement[0] != '.' {
			f.code = append(f.code, f.parseInstruction(strings.Join(strings.Fields(statement), " ")))
		}
	}
	var loops [][2]int // the first and last instruction of each
	for i := range f.code {
		if in := &f.code[i]; in.op == "bra" && len(in.operands) > 0 {
			target, ok := labels[in.operands[0].name]
			in.target = target
			if !ok {
				in.op = "brx" // It cannot be followed, like a branch through a table.
			} else if target <= i {
				loops = append(loops, [2]int{target, i})
			}
		}
	}
	for _, loop := range loops {
		for i := loop[0]; i <= loop[1]; i++ {
			if in := &f.code[i]; in.op == "bra" && (i == loop[1] || in.target > loop[1]) {
				in.steersLoop = true
			}
		}
	}
}

func (f *function) parseInstruction(text string) instruction {
	in := instruction{lanes: 1}
	if text[0] == '@' {
		var guard string
		guard, text, _ = strings.Cut(text[1:], " ")
		in.guard = new(f.parseOperand(guard))
	}
	opcode, rest, _ := strings.Cut(text, " ")
	parts := strings.Split(opcode, ".")
	in.op, in.modifiers = parts[0], parts[1:]
	for _, modifier := range in.modifiers {
		kind := scalar{}
		if m := scalarName.FindStringSubmatch(modifier); m != nil {
			kind.class = m[1][0]
			kind.bits, _ = strconv.Atoi(m[2]) // The pattern admits only numbers.
		}
		switch {
		case modifier == "pred":
			in.kind = scalar{'p', 1}
		case modifier == "v2", modifier == "v4", modifier == "v8":
			in.lanes = int(modifier[1] - '0')
		case kind.class != 0 && in.kind.class == 0:
			in.kind = kind
		case kind.class != 0:
			in.from = kind
		}
	}
	if m := callSyntax.FindStringSubmatch(rest); in.op == "call" && m != nil {
		in.result, in.callee = strings.TrimSpace(m[1]), m[2]
		in.args = strings.Fields(strings.ReplaceAll(m[3], ",", " "))
		return in
	}
	for _, text := range operands.FindAllString(rest, -1) {
		in.operands = append(in.operands, f.parseOperand(text))
	}
	return in
}

func (f *function) parseOperand(text string) operand {
	o := operand{register: -1}
	text, o.negated = strings.CutPrefix(strings.TrimSpace(text), "!")
	switch {
	case strings.HasPrefix(text, "{"), strings.Contains(text, "|"):
		for _, item := range strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("{},| ", c) }) {
			o.items = append(o.items, f.parseOperand(item))
		}
	case strings.HasPrefix(text, "["):
		base, offset, _ := strings.Cut(strings.Trim(text, "[]"), "+")
		o = f.parseOperand(base)
		o.number, _ = parseNumber(strings.TrimSpace(offset)) // No offset is 0.
	case strings.HasPrefix(text, "%") && !isSpecialRegister(text):
		if _, ok := f.registers[text]; !ok {
			f.registers[text] = len(f.registers)
		}
		o.register = f.registers[text]
	default:
		var isNumber bool
		if o.number, isNumber = parseNumber(text); !isNumber {
			o.name = text
		}
	}
	return o
}

func isSpecialRegister(name string) bool {
	return strings.Contains(name, ".") || strings.HasPrefix(name, "%envreg") || name == "%laneid"
}

// parseNumber gives the bits of an integer, or of a float, which PTX writes as 0f or 0d and hexadecimal digits.
func parseNumber(text string) (uint64, bool) {
	if len(text) > 2 && text[0] == '0' && strings.ContainsRune("fFdD", rune(text[1])) {
		text = "0x" + text[2:]
	}
	text = strings.TrimSuffix(text, "U")
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return uint64(n), true
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return n, true
	}
	return 0, false
}
