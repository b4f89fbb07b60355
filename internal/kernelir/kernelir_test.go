package kernelir

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
)

// These tests read the printed C. The tests of the Lisp front end run it on devices.

func TestAKernelFromGo(t *testing.T) {
	p := &Program{Prefix: "my"}
	x := &Var{Name: "x", Type: dtype.Float.Type(), Space: Global}
	n := &Var{Name: "n", Type: dtype.Int.Type(), Limit: MaxIntSize}
	b := p.NewBuilder()
	row := b.Named("row", WorkItem(GlobalID, dtype.Int, number(0)))
	b.For(number(0), Ref(n), func(i *Expr) {
		at := b.Named("at", Binary(OpAdd, Binary(OpMul, row, Ref(n)), i))
		b.Let(Load(x, i)) // dead
		b.Do(Store(x, at, Binary(OpMul, b.Let(Load(x, at)), Float(dtype.Float, 2))))
	})
	f := b.Finish("twice", []*Var{x}, nil)
	const want = `kernel void my_twice(global float *x, int n)
{
    int row = (int)get_global_id(0);
    int i = 0;
    while (i < n) {
        int at = row * n + i;
        x[at] = x[at] * 2.0f;
        i++;
    }
}
`
	if got := p.PrintKernel(f).Source(); got != want {
		t.Errorf("got\n%s", got)
	}
	if got, want := f.Cost(), (Cost{BytesRead: 4, BytesWritten: 4, FloatOps: 1, OtherOps: 4, Loops: true}); got != want {
		t.Errorf("the cost is %+v", got)
	}
}

func TestSignedArithmeticWrapsUnlessItCannotOverflow(t *testing.T) {
	n, small := &Var{Name: "n", Type: dtype.Int.Type()}, &Var{Name: "small", Type: dtype.UChar.Type()}
	next, widened := Binary(OpAdd, Ref(n), number(1)), Convert(dtype.Int, Ref(small))
	for want, e := range map[string]*Expr{
		"(int)((uint)n + 1u)":              next,
		"n < 9 ? n + 1 : 0":                Select(Compare(OpLess, Ref(n), number(9)), next, number(0)),
		"small * small % 7":                Binary(OpMod, Binary(OpMul, widened, widened), number(7)),
		"f_modulo_int(n, 7)":               Binary(OpMod, Ref(n), number(7)),
		"n / 7":                            Binary(OpDiv, Ref(n), number(7)),
		"f_quotient_int(n, n)":             Binary(OpDiv, Ref(n), Ref(n)),
		"(int)((uint)small * 2147483647u)": Binary(OpMul, widened, number(2147483647)),
	} {
		p := &Program{Prefix: "f"}
		b := p.NewBuilder()
		b.Return(e)
		got := p.PrintFunction(b.Finish("f", []*Var{n, small}, []*dtype.Type{e.Type})).Source()
		if !strings.HasSuffix(got, "return "+want+";\n}\n") {
			t.Errorf("want %s, got\n%s", want, got)
		}
	}
}

func TestAReadDoesNotMovePastAWrite(t *testing.T) {
	p := &Program{Prefix: "f"}
	x := &Var{Name: "x", Type: dtype.Int.Type(), Space: Global}
	b := p.NewBuilder()
	first, second := b.Let(Load(x, number(0))), b.Let(Load(x, number(1)))
	b.Do(Store(x, number(0), second))
	b.Do(Store(x, number(1), first))
	if got := p.PrintKernel(b.Finish("swap", nil, nil)).Source(); !strings.Contains(got, "int t = x[0];\n    x[0] = x[1];\n    x[1] = t;") {
		t.Errorf("got\n%s", got)
	}
}

// A kernel that writes out of range may leave anything in the report.
func TestAnOverwrittenReportIsAnError(t *testing.T) {
	layout := ReportLayout{sites: 3, output: warningWords + 1, words: warningWords + 41}
	start := uint64(layout.output)
	for name, changes := range map[string]map[int]uint64{
		"a negative cursor":      {cursorWord: 1 << 63},
		"a cursor past the end":  {cursorWord: start + 41},
		"half a record":          {cursorWord: start + 3},
		"output from no site":    {cursorWord: start + recordHead, layout.output: 3},
		"a fault without a site": {faultWord: 1, faultRecord: 3},
	} {
		memory := append(layout.Blank(), make([]byte, 40*wordSize)...)
		for word, value := range changes {
			binary.LittleEndian.PutUint64(memory[word*wordSize:], value)
		}
		_, err := layout.Read(func(start int, into []byte) error {
			copy(into, memory[start*wordSize:])
			return nil
		})
		if !errors.Is(err, errOverwritten) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func FuzzReadReport(f *testing.F) {
	layout := ReportLayout{sites: 3, output: warningWords + 1, words: warningWords + 41}
	seed := append(layout.Blank(), make([]byte, 40*wordSize)...)
	binary.LittleEndian.PutUint64(seed[cursorWord*wordSize:], uint64(layout.output+2*recordHead))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		memory := make([]byte, layout.Len()*wordSize)
		copy(memory, data)
		report, _ := layout.Read(func(start int, into []byte) error {
			if copy(into, memory[start*wordSize:]) < len(into) {
				t.Error("a read passes the end")
			}
			return nil
		})
		for _, record := range report.Output {
			if record.Site < 0 || record.Site >= layout.sites || len(record.WorkItem) > 3 {
				t.Errorf("got %+v", record)
			}
		}
	})
}
