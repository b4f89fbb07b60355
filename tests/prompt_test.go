//go:build unix

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func (u *user) write(name, content string) string {
	path := filepath.Join(u.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		u.t.Fatal(err)
	}
	return path
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPromptEditsSeveralLines(t *testing.T) {
	p := newUser(t).prompt()
	p.see("(when 1\r", "> (when 1\n    ‸\n(when test body ...+)")
	p.see("(my 2\r", "> (when 1\n    (my 2\n        ‸")
	p.see("3))", "> (when 1\n    (my 2\n        3))‸")
	p.see(up+left+left+ctrlW+"list", "> (when 1\n    (list‸ 2\n        3))\n(list v ...) -> list")
	p.see(down+ctrlA+"\t", "> (when 1\n    (list 2\n          ‸3))\n(list v ...) -> list")
	p.see(up+ctrlE+ctrlK+"\x1bd", "> (when 1\n    (list 2‸\n(list v ...) -> list")
	p.see(ctrlY+"\x1f\x1f\x1f"+down+ctrlE+"\x1b\r", "> (when 1\n    (list 2\n          3))\n  ‸")
	wantText(t, p.finish(backspace+"\r"), "> (when 1\n    (list 2\n          3))\n'(2 3)")

	p.see("one two"+ctrlA+"\x1bf"+ctrlW, "> ‸two")
	wantText(t, p.finish(ctrlC), "> two^C")
	p.see("\x1b[3~\x00ab"+left+ctrlD, "> a‸") // neither Delete nor Ctrl-Space is an end of file
}

func TestPromptWrapsWideCharactersAndTallEntries(t *testing.T) {
	p := newUser(t).prompt()
	wide := strings.Repeat("語", 38)
	p.see(`"`+wide+"日本"+left, `> "`+wide+"\n日‸本")
	p.finish(ctrlC)
	full := strings.Repeat("x", 78)
	p.see(full, "> "+full+"\n‸")
	p.see(backspace, "> "+full[1:]+"‸")
	p.finish(ctrlC)

	tall := "'(" + strings.Repeat("a\n", 40) + "z)"
	p.see(pasted(tall), strings.Repeat("  a\n", 23)+"  z)‸")
	if got := p.finish("\r"); !strings.HasPrefix(got, "> "+strings.ReplaceAll(tall, "\n", "\n  ")+"\n'(a a") {
		t.Errorf("the entry was left as\n%s", got)
	}
	p.resize(20, 24)
	p.see(full[:20], "> "+full[:18]+"\nxx‸")
}

func TestPromptTakesAPasteByteForByte(t *testing.T) {
	u := newUser(t)
	p := u.prompt()
	const kernel = "kernel void f(global int *x) {\n\tint\ti = 0; // é \"(\n\n  \t x[i] = '\\\\';  \n}"
	form := "(display-to-file #<<END\n" + kernel + "\nEND\n\t\"%s\")"
	p.finish(pasted(fmt.Sprintf(form, "marked")) + "\r")
	p.finish(strings.ReplaceAll(fmt.Sprintf(form, "unmarked"), "\n", "\r") + "\r")
	for _, name := range []string{"marked", "unmarked"} {
		wantText(t, readFile(t, filepath.Join(u.home, name)), kernel)
	}
	p.expect("(define a 1)\n,doc a\n(+ a\n   1)", "a is 1\n2")
	p.expect("#lang racket\n(define (f) (g))\n(define (g) 7)\n(module+ main (f))", "7")
}

func TestPromptCompletes(t *testing.T) {
	u := newUser(t)
	u.write("my kernels/blur.cl", "")
	p := u.prompt()
	p.enter("(define (zebra-stripes n #:width [w 1] #:colour c) n) (define zebra-legs 4)")
	p.see("zeb\t", "> zebra-‸\nzebra-legs     zebra-stripes")
	p.see("\t\t", "> zebra-stripes‸\nzebra-legs     zebra-stripes")
	p.see("\x1b[Z ", "> zebra-legs ‸")
	for typed, want := range map[string]string{
		"(zebra-stripes 1 #:w":                      "(zebra-stripes 1 #:width",
		"(zebra-stripes 1 #:width 2 #:":             "(zebra-stripes 1 #:width 2 #:colour",
		"(clCreateBuffer c 'CL_MEM_READ_O":          "(clCreateBuffer c 'CL_MEM_READ_ONLY",
		"(clCreateBuffer c '(CL_MEM_READ_ONLY copy": "(clCreateBuffer c '(CL_MEM_READ_ONLY CL_MEM_COPY_HOST_PTR",
		"(clCreateBuffer (car c) (list 'alloc":      "(clCreateBuffer (car c) (list 'CL_MEM_ALLOC_HOST_PTR",
		"(clGetDeviceIDs p ":                        "(clGetDeviceIDs p 'CL_DEVICE_TYPE_\n",
		"(clGetDeviceInfo:generic d 'driver_v":      "(clGetDeviceInfo:generic d 'CL_DRIVER_VERSION",
		"(sort l < #:k":                             "(sort l < #:key",
		"(STRIPES":                                  "(zebra-stripes",
		",apr":                                      ",apropos",
		",doc zebra-l":                              ",doc zebra-legs",
		",load my":                                  ",load my kernels/",
		`(file->string "my kernels/b`:               `(file->string "my kernels/blur.cl`,
		"(require racket/cmd":                       "(require racket/cmdline",
		"(open-output-file f #:exists 'a":           "(open-output-file f #:exists 'append",
	} {
		p.finish(ctrlC)
		p.press(typed + "\t")
		p.awaitText("> " + want)
	}
}

func TestPromptColours(t *testing.T) {
	p := newUser(t).prompt()
	p.press(`(if 12 "s" [x])`)
	p.await("colours", func(d *display) bool {
		return strings.Contains(d.raw, "\x1b[7m(\x1b[0m\x1b[35mif\x1b[0m \x1b[36m12\x1b[0m \x1b[32m\"s\"\x1b[0m [x])")
	})
	p.finish(ctrlC)
	p.enter("(car 1)")
	p.await("a red error", func(d *display) bool { return strings.Contains(d.raw, "\x1b[1;31mcar: contract violation") })

	plain := newUser(t, "NO_COLOR=1").prompt()
	plain.enter(`(if 12 (car "s") 1)`, "car: contract violation")
	plain.look(func(d *display) {
		if strings.Contains(d.raw, "\x1b[0m") {
			t.Errorf("colour in spite of NO_COLOR: %q", d.raw)
		}
	})
}

func TestPromptHistory(t *testing.T) {
	u := newUser(t)
	first, second := u.prompt(), u.prompt()
	first.enter("'(Apple\n  pear)")
	second.enter("'second")
	first.enter("42")
	_ = second.cmd.Process.Kill()
	first.press(ctrlD)
	first.awaitExit()
	if info, err := os.Stat(filepath.Join(u.home, "clrepl", "history")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history file: %v, %v", info, err)
	}

	p := u.prompt()
	p.see(up+up, "> 'second‸")
	p.see(up, "> '(Apple\n    pear)‸")
	p.see(up+" pie", "> '(Apple pie‸\n    pear)")
	wantText(t, p.finish("\r"), "> '(Apple pie\n    pear)\n'(Apple pie pear)")
	p.see("'s"+up, "> 'second‸")
	p.see(down, "> 's‸")
	p.see(ctrlR+"apple", "> '(‸Apple pie\n    pear)\nsearch: apple")
	p.see(ctrlR, "> '(‸Apple\n    pear)\nsearch: apple")
	p.see(ctrlR, "> '(‸Apple\n    pear)\nsearch (no match): apple")
	p.see("\x07", "> 's‸")
	wantText(t, p.finish(ctrlR+"42"+ctrlE+"0\r"), "> 420\n420")
}

func TestPromptWorksWithoutAHistory(t *testing.T) {
	u := newUser(t)
	const later = `{"clrepl-history":99}`
	path := u.write("clrepl/history", later)
	p := u.prompt()
	p.expect("1", "1")
	p.see(up, "> 1‸")
	p.await("a warning", func(d *display) bool { return strings.Contains(d.text(0), "history will not be saved") })
	wantText(t, readFile(t, path), later)
}

func TestPromptResultsAndErrors(t *testing.T) {
	p := newUser(t).prompt()
	p.expect("1 (values 2 3) (void) (define x 9)", "1\n2\n3")
	p.expect("(list ^ ^^ ^^^)", "'(3 2 1)")
	p.expect("(define (^ a b) (expt a b)) 5 (^ 2 3)", "5\n8")
	if long := p.enter("(range 100000)", "100000"); strings.Count(long, "\n") > 10 {
		t.Errorf("a long list printed as\n%s", long)
	}
	p.expect(`(display "no newline")`, "no newline")
	p.expect(`(display "before") 1`, "before\n1")
	p.expect(`(void (system "printf child"))`, "child")
	p.expect(`(terminal-port? (current-output-port))`, "#t")

	p.enter("(define (inner v) (+ 1 (car v)))")
	p.enter("(+ 1 (inner x))", "repl:9:24: car: contract violation", "in inner at repl:9:24")
	p.enter(",nonsense", ",help lists them")
	p.enter(",trace", "car: contract violation", "9 | (define (inner v)", "10 | (+ 1 (inner x))")
	p.enter("(list 1]", "expected a `)`")
	p.expect("x", "9")
}

func TestPromptGivesAScriptItsInput(t *testing.T) {
	p := newUser(t).prompt()
	before := p.prompts()
	p.press(`(begin (display "name" ) (display "? ") (read-line))` + "\r")
	p.awaitText("\nname?")
	p.press("Ada\r")
	if got := p.awaitPrompt(before); !strings.HasSuffix(got, "name? Ada\n\"Ada\"") {
		t.Errorf("got\n%s", got)
	}
	wantText(t, p.finish("(read-line)\rtyped ahead\r"), "> (read-line)\n\"typed ahead\"")
	p.interrupt("(read-line)")
	p.expect("'still-here", "'still-here")
}

// interrupt presses Ctrl-C once code has begun to run.
func (p *terminal) interrupt(code string) {
	p.t.Helper()
	p.press(pasted(`(begin (displayln (string-upcase "running")) `+code+")") + "\r")
	p.awaitText("RUNNING")
	if got := p.finish(ctrlC); !strings.Contains(got, "interrupted") {
		p.t.Fatalf("Ctrl-C in %s gave\n%s", code, got)
	}
}

func TestPromptSurvivesCtrlC(t *testing.T) {
	p := newUser(t).prompt()
	p.enter("(define kept 1)")
	for range 2 {
		p.interrupt("(let loop () (loop))")
		p.interrupt("(with-handlers ([void void]) (sleep 1000))")
		p.interrupt(`(system "sleep 1000") (sleep 1000)`)
		p.finish(ctrlC)
	}
	p.expect("kept", "1")

	p = newUser(t).prompt("--timeout", "200ms")
	for range 2 {
		p.enter("(let loop () (loop))", "timed out after 200ms")
	}
}

func TestPromptRestoresTheTerminal(t *testing.T) {
	keys := func(keys string) func(*terminal) { return func(p *terminal) { p.press(keys) } }
	signal := func(s syscall.Signal) func(*terminal) { return func(p *terminal) { _ = p.cmd.Process.Signal(s) } }
	for name, way := range map[string]struct {
		leave  func(*terminal)
		status int
	}{
		"Ctrl-D": {keys(ctrlD), 0}, "Ctrl-D typed ahead": {keys("(sleep 0.05)\r" + ctrlD), 0},
		"quit": {keys(",q\r"), 0}, "exit": {keys("(exit 7)\r"), 7},
		"TERM": {signal(syscall.SIGTERM), 143}, "HUP": {signal(syscall.SIGHUP), 129}, "QUIT": {signal(syscall.SIGQUIT), 131},
	} {
		t.Run(name, func(t *testing.T) {
			p := newUser(t).prompt()
			if *p.currentModes() == *p.modes {
				t.Fatal("the prompt is not in raw mode")
			}
			if way.leave(p); p.awaitExit() != way.status {
				t.Errorf("ended with %v", p.cmd.ProcessState)
			}
		})
	}
}

func TestPromptSuspends(t *testing.T) {
	p := newUser(t).start("bash", "-mc", `"$0"; echo stopped; read -r line; fg`, binary(t))
	p.awaitPrompt(0)
	p.see("'ab", "> 'ab‸")
	p.press("\x1a")
	p.awaitText("stopped")
	if *p.currentModes() != *p.modes {
		t.Error("the shell got the terminal in raw mode")
	}
	p.press("\r")
	p.await("the prompt again", func(d *display) bool { return d.prompts == 2 })
	if got := p.finish("c\r"); !strings.HasSuffix(got, "> 'abc\n'abc") {
		t.Errorf("got\n%s", got)
	}
}

func TestPromptAfterAScriptAndAStartUpFile(t *testing.T) {
	u := newUser(t)
	u.write("clrepl/init.clscript", "(define mine 2)")
	u.write("job.rkt", "#lang racket\n(define early (vector-length (current-command-line-arguments)))\n(car 0)")
	u.prompt("-i", "job.rkt", "a", "b", "c").expect("(* mine early)", "6")
	u.prompt("-i", "-e", "(define y (+ mine 1))").expect("y", "3")

	u.write("clrepl/init.clscript", "(car")
	p := u.prompt()
	p.await("the file's error", func(d *display) bool { return strings.Contains(d.text(0), "1 | (car") })
	p.expect("1", "1")
}

func TestPromptEdit(t *testing.T) {
	u := newUser(t, "EDITOR=sed -i s/1/2/")
	u.write("lib.clscript", "(define (from-file) 10)")
	p := u.prompt()
	p.enter("(define (f) 100)")
	p.enter("(+ 1 5)")
	p.expect(",edit", "(+ 2 5)\n7")
	p.see(up, "> (+ 2 5)‸")
	p.finish(ctrlC)
	p.enter(",edit f")
	p.enter(",load lib.clscript")
	p.enter(",edit from-file")
	p.expect("(+ (f) (from-file))", "220")
	p.enter(",edit nothing", "neither a file nor")

	p = newUser(t, "EDITOR=false").prompt()
	p.enter("(display 'ran)")
	p.enter(",edit", "nothing was run")
}

func TestPromptDoesNotTimeTheEditor(t *testing.T) {
	t.Parallel()
	newUser(t, "EDITOR=sleep 1.1; echo 5 >").prompt("--timeout", "1s").expect(",edit", "5\n5")
}

func TestPromptOnADumbTerminal(t *testing.T) {
	p := newUser(t, "TERM=dumb").start(binary(t))
	say := func(keys, want string) {
		p.press(keys)
		p.await(want, func(d *display) bool { return strings.HasSuffix(d.text(0), want) })
	}
	say("", "\n>")
	say("(define x\n2)\n", "2)\n>")
	say("(car x)\n", "^\n>")
	say("(begin (displayln 'go) (sleep 1000))\n", "\ngo\n")
	say(ctrlC, "^\n>")
	say("(display (* x 21))\n", "\n42\n>")
	if p.press(ctrlD); p.awaitExit() != 0 {
		t.Errorf("ended with %v", p.cmd.ProcessState)
	}
	p.look(func(d *display) {
		if strings.Contains(d.raw, "\x1b") {
			t.Errorf("escape sequences in %q", d.raw)
		}
	})
}

func TestPromptInGo(t *testing.T) {
	u := newUser(t)
	u.write("shapes.go", "package shapes\n\nconst Sides = 4\n")
	p := u.prompt()
	p.enter("(define base 20)")
	p.enter(",go")
	p.see("func triple(n int) int {\r", "go> func triple(n int) int {\n        ‸")
	p.see("return 3 * n\r", "go> func triple(n int) int {\n        return 3 * n\n        ‸")
	p.see("}", "go> func triple(n int) int {\n        return 3 * n\n    }‸")
	p.finish("\r")
	p.see("tri\t", "go> triple‸")
	wantText(t, p.finish("(base)\r"), "go> triple(base)\n60")
	p.expect(`strconv.Atoi("x")`, `0, strconv.Atoi: parsing "x": invalid syntax`)
	p.enter("1 + missing", "repl:8:5", "missing")
	p.press(pasted(`fmt.Println(strings.ToUpper("running")); for {}`) + "\r")
	p.awaitText("RUNNING")
	if got := p.finish(ctrlC); !shows(got, "interrupted") {
		t.Fatalf("Ctrl-C gave\n%s", got)
	}
	p.enter(",load shapes.go")
	p.expect("triple(shapes.Sides)", "12")
	p.expect(",lisp (+ base 1)", "21")
	p.enter(",lisp")
	p.enter(`(display ((go "triple") base))`, "60")
	p.enter(",save both.clscript")
	if got := clrepl(t, u.home, "", "both.clscript"); got != (outcome{stdout: "60"}) {
		t.Errorf("the saved session gave %+v", got)
	}
}
