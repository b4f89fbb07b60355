//go:build linux

package opencl

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// inChild runs body as the same test in a process of its own, and in the parent returns that process's command.
func inChild(t *testing.T, body func(), env ...string) *exec.Cmd {
	if os.Getenv("CLREPL_TEST_CHILD") != "" {
		body()
		os.Exit(map[bool]int{true: 1}[t.Failed()])
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	cmd.Env = append(append(os.Environ(), "CLREPL_TEST_CHILD=1"), env...)
	return cmd
}

func outputHas(t *testing.T, cmd *exec.Cmd, succeeds bool, words ...string) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if (err == nil) != succeeds {
		t.Errorf("the process ended with %v:\n%s", err, output)
	}
	for _, word := range words {
		if !strings.Contains(string(output), word) {
			t.Errorf("the output lacks %q:\n%s", word, output)
		}
	}
	return string(output)
}

func TestSignalsStillWork(t *testing.T) {
	outputHas(t, inChild(t, func() {
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		r := newRig(t, Options{CrashHint: true})
		for range 2 {
			r.ok(r.launch(r.kernel("divide"), 1, r.ints(1, 0)))
			r.ok(errors.Join(r.q.Finish(t.Context()), syscall.Kill(os.Getpid(), syscall.SIGINT)))
			receive(t, interrupts)
			for _, fault := range []func(*int, int){func(p *int, _ int) { *p = 1 }, func(_ *int, zero int) { fmt.Print(1 / zero) }} {
				func() {
					defer func() { fmt.Println(recover()) }()
					fault(nil, 0)
				}()
			}
		}
		r.works()
	}), true, "nil pointer", "divide by zero")
}

func TestHintWithoutIsolation(t *testing.T) {
	output := outputHas(t, inChild(t, func() {
		r := newRig(t, Options{CrashHint: true})
		r.ok(r.crash(r.kernel("poke")))
	}, "CLREPL_ISOLATE=0"), false, "Options.Isolate", "Options.Check")
	if lines := strings.Count(output, "\n"); lines != 2 { // the first names the test
		t.Errorf("the output has %d lines:\n%s", lines, output)
	}
}

func TestPrintfQuietCompilerAndExitWithWorkQueued(t *testing.T) {
	output := outputHas(t, inChild(t, func() {
		r := newRig(t, Options{QuietCompiler: true})
		r.fails(get(r.cl.NewProgram("nonsense")).Build(t.Context(), BuildOptions{}), BUILD_PROGRAM_FAILURE)
		r.ok(errors.Join(r.launch(r.kernel("greet"), 1, 42), r.q.Finish(t.Context())))
		fmt.Println("after")
		for launch, i := r.launcher(true), 0; i < 1000; i++ {
			launch()
		}
	}), true, "hello 42\nafter\n")
	if strings.Contains(output, "generated") {
		t.Errorf("the compiler spoke:\n%s", output)
	}
}

func TestWorkerEndsWithItsParent(t *testing.T) {
	cmd := inChild(t, func() {
		r := newRig(t, Options{Isolate: true})
		r.ok(r.launch(r.kernel("spin"), 1, r.ints(0)))
		fmt.Printf("%s\n", children())
		r.ok(r.q.Finish(t.Context()))
	})
	r, lines := rig{TB: t}, bufio.NewScanner(get(cmd.StdoutPipe()))
	r.ok(cmd.Start())
	lines.Scan()
	lines.Scan()
	status := "/proc/" + strings.TrimSpace(lines.Text()) + "/cmdline"
	r.equal(strings.HasPrefix(string(get(os.ReadFile(status))), "clrepl-opencl-worker"), true)
	r.ok(cmd.Process.Kill())
	r.equal(cmd.Wait() != nil, true)
	eventually(t, "the worker ends", func() bool {
		command, _ := os.ReadFile(status) // a zombie's is empty
		return len(command) == 0
	})
}

func TestMissingDriver(t *testing.T) {
	report := func() { fmt.Println(errOf(Open(Options{}).Devices())) }
	dir := t.TempDir()
	outputHas(t, inChild(t, report, "OCL_ICD_VENDORS="+dir), true, "CL_PLATFORM_NOT_FOUND_KHR", "no driver is registered in "+dir, "pocl-opencl-icd")
	icd := filepath.Join(dir, "gone.icd")
	if err := os.WriteFile(icd, []byte("libgone.so\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	outputHas(t, inChild(t, report, "OCL_ICD_VENDORS="+dir), true, icd, "libgone.so", "remove")
	// The system's own folder of drivers has PoCL, whichever driver the other tests run on.
	outputHas(t, inChild(t, report, "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", "POCL_CACHE_DIR="+icd+"/cache", "CLREPL_DEVICE=cpu"),
		true, "POCL_CACHE_DIR")
}
