package lab_test

import (
	"strings"
	"testing"
)

func TestShow(t *testing.T) {
	p := newPrompt(t)
	p.prints(`(show '(1 4 9) (vector 1/2 2 3) (f32vector 1.0 2.0 5.0) (array-range 'int 3) #:x '(10 20 40) #:labels '(a "b c" 3 d))`,
		"* a: numbers (3), from 1 to 9", "o b c: numbers (3), from 0.5 to 3", "x 3: float (3)", "# d: int (3)", " 10 ", " 40\n")
	p.prints(`(show '((1 2) (3 4)) #:range '(0 8) #:title "heat")`, "heat\n", "0 [ .:-=+*#%@] 8", "(2 2), from 1 to 4")
	p.prints(`(show '())`, "numbers (0) is empty")
	p.prints(`(show (array-zeros 'float '(0 3)))`, "float (0 3) is empty")
	for name, start := range map[string]string{"a.png": "\x89PNG", "a.SVG": "<?xml", "a.pdf": "%PDF"} {
		p.gives(`(with-output-to-string (λ () (show '(1 2) #:file "`+name+`")))`, `""`)
		if !strings.HasPrefix(p.read(name), start) {
			t.Errorf("%s is no such file", name)
		}
	}
	before := p.read("a.pdf")
	for code, want := range map[string]string{
		`'(1 2) #:title "日本" #:file "a.pdf"`: "SVG takes any",
		`'(1 2) #:file "a.gif"`:              "must end with .png, .svg or .pdf",
		`'(1 2) #:x '(1)`:                    "the length of #:x is 1, and the series is numbers (2)",
		`'(1 2) #:x '((1 2))`:                "#:x needs one dimension",
		`'(1 2) #:labels '(a b)`:             "one label for each series",
		`'(1 2) #:log 'z`:                    "'x, 'y or '(x y)",
		`'(1 2) #:log 'y #:range '(0 1)`:     "above zero",
		`'(1 2) #:range '(1 +inf.0)`:         "a low number and a higher one",
		`'((1 2)) #:log 'y`:                  "makes a picture",
		`'((1 2)) '(1 2)`:                    "cannot draw numbers (1 2)",
		`'(1 a)`:                             "at (1)",
		`5`:                                  "a list or vector of real numbers",
	} {
		p.fails("(show "+code+")", want)
	}
	if p.read("a.pdf") != before {
		t.Error("a failure changed the file")
	}
}
