//go:build unix

package tests

import (
	"path/filepath"
	"strings"
	"testing"
)

const (
	definePoke = `(define poke (c-kernel "kernel void poke(global int *x, long far) { x[get_global_id(0) + far] += 1; }"))`
	defineSpin = `(define spin (c-kernel "kernel void spin(volatile global int *x) { while (x[0] == 0); }"))`
	defineX    = "(define x (array 'int '(0 1 2)))"
)

// works checks that the next launch is right.
func (p *terminal) works() {
	p.t.Helper()
	p.expect(defineX+" (poke x 0) (array->list x)", "'(1 2 3)")
}

func TestPromptOpensWithoutADriver(t *testing.T) {
	u := newUser(t, "OCL_ICD_VENDORS="+t.TempDir(), "OCL_ICD_FILENAMES=")
	p := u.prompt("--log")
	p.expect("(+ 1 2)", "3") // and so no call was logged
	p.enter(",devices", "there is no OpenCL driver", "fix: install")
	p.expect("^", "3")
}

func TestPromptSurvivesAKernelsCrash(t *testing.T) {
	t.Parallel()
	p := newUser(t).prompt("--device", testDevice())
	p.enter("(define kept (list 1 2)) (define host (f32vector 1.5))\n" + definePoke)
	p.works()
	// The crash comes with its entry, or on a slow machine with the next.
	output := p.enter("(poke x (expt 2 44))") + p.enter("(array->list x)", "lost")
	if !shows(output, "with the kernel poke in flight") {
		t.Errorf("the crash was told as %s", output)
	}
	p.expect("(list kept (f32vector-ref host 0))", "'((1 2) 1.5)")
	p.works()

	p.enter(",check on", "checked mode is on")
	p.enter("(poke x 1)", "poke: ", "x[3], which has 3 elements, by work-item (2)")
	p.expect("(array->list x)", "'(1 2 3)")
	p.works()
	p.enter(",check off", "checked mode is off")
	if p.press(ctrlD); p.awaitExit() != 0 {
		t.Errorf("ended with %v", p.cmd.ProcessState)
	}
}

// Endless kernels are for the CPU alone: a GPU may be someone else's too.
func TestPromptStopsAnEndlessKernel(t *testing.T) {
	t.Parallel()
	p := newUser(t).prompt("--device", "cpu")
	p.enter(definePoke + "\n" + defineSpin)
	for range 2 {
		p.enter(defineX)
		p.press(pasted(`(begin (spin x) (displayln (string-upcase "launched")) (array->list x))`) + "\r")
		p.awaitText("LAUNCHED")
		if got := p.finish(ctrlC); !shows(got, "interrupted") || !shows(got, "buffers") {
			t.Fatalf("got\n%s", got)
		}
		p.works()
	}
	p.expect(defineX+" (spin x)", "the device is still busy")
	p.expect("'meanwhile", "'meanwhile")
	if got := p.finish(ctrlC); !shows(got, "stopped the kernels") {
		t.Fatalf("got\n%s", got)
	}
	p.works()
}

func TestSavedScriptLeavesOutKernelsThatEndedTheDriver(t *testing.T) {
	t.Parallel()
	p, dir := newUser(t).prompt("--device", "cpu"), t.TempDir()
	p.enter(definePoke + "\n" + defineSpin)
	p.enter(defineX+" (spin x)", "the device is still busy")
	p.finish(ctrlC)
	p.enter(defineX + " (poke x (expt 2 44))")
	p.enter("(array->list x)", "lost")
	p.works()
	p.enter(",save "+filepath.Join(dir, "saved.clscript"), "saved")
	if got := clrepl(t, dir, "", "--device", "cpu", "--isolate", "--timeout", "60", "saved.clscript"); got.status != 0 {
		t.Errorf("got %+v from\n%s", got, readFile(t, filepath.Join(dir, "saved.clscript")))
	}
}

func TestPromptHelpsANewcomer(t *testing.T) {
	t.Parallel()
	p := newUser(t).prompt("--device", testDevice())
	for _, word := range []string{"exit", "quit()", "help"} {
		p.expect(word, "type ,help for help, and ,quit or Ctrl-D to leave")
	}
	p.enter("(car 0)", "repl:1:1") // Those words were no lines of the program.
	p.enter("(define help 7)")
	p.expect("help", "7")
	p.expect("(array-range 'int 1000)", "#<array int (1000)>\n[  0   1   2 ... 997 998 999]")
	p.enter("(display (array-range 'int 1000))", " 500 ")
}

func TestPromptSurvivesCtrlCInTheDriver(t *testing.T) {
	for _, isolate := range []string{"true", "false"} {
		t.Run("isolate="+isolate, func(t *testing.T) {
			t.Parallel()
			p := newUser(t).prompt("--device", "cpu", "--isolate="+isolate)
			// No cache has these kernels, so each is really built, and compiled again at its first launch.
			p.enter(definePoke + "\n" + defineX + `
(define (fresh) (c-kernel (format "kernel void k(global int *x) { *x = ~a; }" (random 1000000000))))`)
			for range 2 {
				p.interrupt("(let loop () (fresh) (loop))")
				p.enter("(define k (fresh))")
				p.interrupt("(let loop () (k x) (array->list x) (loop))")
				p.works()
			}
		})
	}
}

func TestPromptDescribesObjects(t *testing.T) {
	t.Parallel()
	p := newUser(t).prompt("--device", testDevice())
	p.enter(",devices", "0  ", "compute units")
	p.enter("(define info 1) (define big (array-zeros 'float 1048576))\n" + definePoke)
	p.enter(",info (current-device)", "#<cl-device ", "global-mem-size", "GiB", " MHz")
	p.enter(",info poke", "global int *x, long far", "work-group-size")
	p.enter(",info (array-buffer big)", "4 MiB", "CL_MEM_READ_WRITE")
	p.enter(",objects", "4 MiB  #<cl-buffer 4 MiB", "#<cl-kernel poke>", "of device memory")
	p.enter("(set! big #f)")
	if output := p.enter(",objects"); strings.Contains(output, "4 MiB") {
		t.Errorf("a dropped array is listed:\n%s", output)
	}
	p.enter(defineX)
	p.see("(poke x ", "> (poke x ‸\npoke(global int *x, long far)")
	p.see("0 #:g\t", "> (poke x 0 #:global‸\npoke(global int *x, long far)")
	p.finish(ctrlC)
	p.press("(array-zeros 'doub\t")
	p.awaitText("double16")
}
