// Package kernelir is the typed form in which device code is built, analysed and finally printed as OpenCL C.
// It knows no Lisp.
//
// An [Expr] is an immutable tree. Each node has an operation, a type and its effects. A [Stmt] assigns, branches or
// jumps, and a [Builder] appends statements. This doubles an array:
//
//	p := &Program{Prefix: "my"}
//	x := &Var{Name: "x", Type: dtype.Float.Type(), Space: Global}
//	b := p.NewBuilder()
//	i := b.Let(WorkItem(GlobalID, dtype.Int, Int(dtype.Int, 0)))
//	b.Do(Store(x, i, Binary(OpMul, Load(x, i), Float(dtype.Float, 2))))
//	listing := p.PrintKernel(b.Finish("twice", []*Var{x}, nil))
//
// # Variables
//
// A variable is never declared. It belongs to the function that assigns it, and the printer declares it in the
// innermost block that holds all its uses. So a value that a loop carries from turn to turn must be assigned before
// the loop. A variable that a function reads and never assigns is free, and each call passes it on. That is how the
// inputs of a kernel reach the functions that need them.
//
// # Control
//
// Beside if there is only the block. Break leaves a block, Continue starts it again, and reaching its end leaves it.
// A block that is continued is therefore a loop. A builder may add an empty block and fill it later.
//
// # Arithmetic
//
// The operands of an operator have one type, which for integers is at least as wide as int. Integer overflow always
// wraps. C promises that only for unsigned types, so the printer spells a signed operation without a sign unless it is
// marked Safe. A half is a float once it has been read.
//
// # Passes
//
// A builder can be naive and give every value a variable. [Builder.Finish] then runs these passes, in order:
//
//	control.go   removes blocks that nothing jumps to, and jumps that lead where control would go anyway
//	tidy.go      removes dead code, and moves a value that is used once to its use
//	control.go   makes while loops of continued blocks
//	ranges.go    proves operations Safe by the ranges of their operands
//	checks.go    in a Checked program, makes the other operations report when they go wrong
//	indices.go   marks as Safe the arithmetic that only makes indices
//
// [Func.Cost] counts bytes and operations, and [Func.FarAccess] finds scattered accesses. The printer is in the print
// files, and the C that has no other form, including the drivers' workarounds, in routines.go.
// Nothing reads the printed text again.
package kernelir
