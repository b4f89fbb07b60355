//go:build linux

package opencl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

func wantOnlyTheHint(t *testing.T, crash func(r *rig), words string) {
	t.Helper()
	output := outputHas(t, inChild(t, func() {
		crash(newRig(t, Options{CrashHint: true, QuietCompiler: true, Names: OptionNames{Isolate: "--apart"}}))
	}, "CLREPL_ISOLATE=0"), false, words, "--apart survives this")
	if strings.Contains(output, "goroutine") {
		t.Errorf("there is a traceback:\n%s", output)
	}
}

func TestHintAfterACrashInTheCompiler(t *testing.T) {
	wantOnlyTheHint(t, func(r *rig) {
		r.build("#pragma clang __debug crash\nkernel void f(int unused) {}", BuildOptions{})
	}, "starting or compiling")
}

func TestHintAfterACrashOnTheCallingThread(t *testing.T) {
	wantOnlyTheHint(t, func(r *rig) {
		const nowhere = 8
		get(r.rt.driver.Call(driver.Flush, []driver.Arg{driver.Object(nowhere)}))
	}, "the OpenCL driver crashed")
}

// stderrDuringBuild returns what standard error is while the driver builds.
func stderrDuringBuild(t *testing.T, options Options) (file string) {
	watcher := &altered{change: func(_ driver.Driver, fn driver.Func, _ []driver.Arg) (driver.Result, bool) {
		if fn == driver.BuildProgram {
			file = get(os.Readlink("/proc/self/fd/2"))
		}
		return driver.Result{}, fn == driver.BuildProgram
	}}
	options.Device = testDevice()
	rigOn(t, watcher.open(options)).build(kernels, BuildOptions{})
	return file
}

func TestStandardErrorIsRedirectedOnlyOnRequest(t *testing.T) {
	r, before := rig{TB: t}, get(os.Readlink("/proc/self/fd/2"))
	r.equal(stderrDuringBuild(t, Options{}), before)
	r.equal(stderrDuringBuild(t, Options{QuietCompiler: true}) != before, true)
}

func TestDiagnoseNamesADriverThatGivesNoPlatform(t *testing.T) {
	vendors := t.TempDir()
	child := inChild(t, func() { fmt.Println(Diagnose().Faults) }, "OCL_ICD_VENDORS="+vendors)
	working := Diagnose().Drivers[0]
	r := rig{TB: t}
	r.ok(working.Err)
	r.ok(os.WriteFile(filepath.Join(vendors, "working.icd"), []byte(working.Library+"\n"), 0o600))
	// This library loads, and is no driver.
	r.ok(os.WriteFile(filepath.Join(vendors, "silent.icd"), []byte("libm.so.6\n"), 0o600))
	output := outputHas(t, child, true,
		"the driver libm.so.6, from "+filepath.Join(vendors, "silent.icd")+", gives no platform")
	r.equal(strings.Contains(output, "working.icd"), false)
}
