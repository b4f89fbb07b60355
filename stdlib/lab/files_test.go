package lab_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab"
)

func TestLoadArrayTakesTheOptionsThatItsMessagesName(t *testing.T) {
	p := newPrompt(t)
	p.write("t.csv", "colour,2020,2021\nred,1,2\n#ff0000,3,4\nblue,,\n")
	p.fails(`(load-array "t.csv" #:columns '(1 2) #:header? #t)`, "row 3", "#:comments? #f")
	p.fails(`(load-array "t.csv" #:columns '(1 2) #:comments? #f)`, "row 1", "#:header? #t")
	p.fails(`(load-array "t.csv" #:columns '(1 2) #:comments? #f #:header? #t)`, "row 4", "#:skip-rows '(4)")
	p.gives(`(load-array "t.csv" #:columns "2021" #:comments? #f #:header? #t #:skip-rows '(4) #:type 'int)`, "[2 4]")
	p.fails(`(load-array "t.csv" #:skip-rows '(0))`, "row numbers from 1")
}

func TestFilesGoThereAndBack(t *testing.T) {
	p := newPrompt(t)
	p.run(`(define (again a file) (save-array a file) (array-close? (load-array file #:type (array-type a)) a #:rtol 0 #:atol 0))
	  (define-device-struct rec ([x uint 2] [y double]))`)
	for _, code := range []string{
		`(array-random 'float '(1501 1499)) "large.npy"`, `(array-zeros 'int '(0 3)) "empty.npy"`, `(array-random rec 5) "rec.npy"`,
		`(array-transpose (array-random 'double '(3 5))) "a.csv"`, `(array-random 'long '(3 5)) (string->path "a.tsv")`,
		`(array-random 'uchar3 '(3 5)) "rgb.png"`, `(array-random 'ushort '(3 5)) "deep.png"`,
	} {
		p.gives("(again "+code+")", "#t")
	}
	p.write("sheet.csv", "\ufeffMeasurements\r\n\r\nname;x;y\r\nfirst;1,5;2\r\nsecond;3;4,25\r\n")
	p.gives(`(array->list (load-array "sheet.csv" #:columns '("y" 1)))`, "'((2.0 1.5) (4.25 3.0))")
	p.gives(`(array-shape (load-array "sheet.csv" #:columns '(x y) #:delimiter #\; #:decimal "," #:skip-rows 1))`, "'(2 2)")
	p.fails(`(load-array "sheet.csv")`, "load-array: sheet.csv: ", "4", "first")
	p.fails(`(load-array "sheet.csv" #:decimal #\x)`, "#:decimal")
	p.write("cut.npy", p.read("large.npy")[:5000])
	p.fails(`(load-array "cut.npy")`, "cut.npy", "cut off")
	p.fails(`(load-array "absent.npy")`, "absent.npy", "no such file")
	p.fails(`(load-array ".")`, "is a folder")
}

func TestAFailedSaveLeavesTheOldFile(t *testing.T) {
	p := newPrompt(t)
	for _, name := range []string{"a.png", "a.npy", "a.xyz"} {
		p.write(name, "old")
	}
	p.run(`(define a (array-range 'float '(2 2 2 2))) (define gone (array-copy a)) (array-free! gone)`)
	p.fails(`(save-array a "a.png")`, "save-array: a.png: ")
	p.fails(`(save-array a "a.xyz")`, "must end in")
	p.fails(`(save-array gone "a.npy")`, "freed")
	p.fails(`(save-array a "nowhere/a.npy")`, "nowhere/a.npy: no such file")
	if files, _ := os.ReadDir("."); len(files) != 3 || p.read("a.png")+p.read("a.npy")+p.read("a.xyz") != "oldoldold" {
		t.Errorf("the folder holds %v, and a.npy %q", files, p.read("a.npy"))
	}
	if err := os.Symlink("a.npy", "link.npy"); err != nil {
		t.Fatal(err)
	} else if err := os.Chmod("a.npy", 0o600); err != nil {
		t.Fatal(err)
	}
	p.gives(`(save-array a "link.npy") (array-shape (load-array "a.npy"))`, "'(2 2 2 2)")
	if stat, err := os.Stat("a.npy"); err != nil || stat.Mode().Perm() != 0o600 {
		t.Errorf("the permissions were not kept: %v, %v", stat, err)
	}
}

func TestAnEmbedderDecidesWhichFilesAreReached(t *testing.T) {
	in, err := interp.New(interp.Config{Modules: lab.Modules(), FS: fstest.MapFS{
		"k.cl":  {Data: []byte("#include \"k.h\"\nkernel void k(global int *x) { x[0] += V; }")},
		"k.h":   {Data: []byte("#define V 2")},
		"a.csv": {Data: []byte("40\n")},
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	p := &prompt{TB: t, in: in}
	p.gives(`(define a (load-array "a.csv" #:type 'int)) ((load-kernel "k.cl") a #:global 1) (array-close? a 42)`, "#t")
	p.fails(`(save-array a "a.csv")`, "no access")
	p.fails(`(load-array "../a.csv")`, "outside the files")
}
