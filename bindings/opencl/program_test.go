package opencl

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBuildError(t *testing.T) {
	r := newRig(t, Options{})
	for _, defines := range [][]Define{nil, {{"A", "1 + 1"}, {"B", "(2)"}}} {
		p := get(r.cl.NewProgram("\ufeffkernel void f(global int *out) { first;\r\n\t*out = second; }"))
		p.SetOrigin(Position{"job.clscript", 10, 20})
		err := p.Build(t.Context(), BuildOptions{Defines: defines})
		r.fails(err, BUILD_PROGRAM_FAILURE, "job.clscript:10:53: error:", "job.clscript:11:9: error:", "  \t*out = second; }\n  \t       ^")
		failure, _ := errors.AsType[*BuildError](err)
		r.equal(failure.Logs[0].Status, BUILD_ERROR)
		r.equal(failure.Logs[0].Device == r.device, true)
		r.fails(errOf(p.NewKernel("f")), INVALID_PROGRAM_EXECUTABLE)
	}
	err := get(r.cl.NewProgram(kernels)).Build(t.Context(), BuildOptions{Raw: "-no-such-switch"})
	// Some drivers leave unknown options to their compiler, and so fail the build.
	if errors.Is(err, BUILD_PROGRAM_FAILURE) {
		r.fails(err, BUILD_PROGRAM_FAILURE, "the build failed")
	} else {
		r.fails(err, INVALID_BUILD_OPTIONS, "-no-such-switch")
	}
	for _, d := range []Define{{"A B", "1"}, {"", "1"}, {"A", "1\n#error"}, {"A", `1 \`}, {"F(x) y", ""}} {
		r.fails(get(r.cl.NewProgram(kernels)).Build(t.Context(), BuildOptions{Defines: []Define{d}}), INVALID_BUILD_OPTIONS)
	}
}

func TestOptionsWithSpacesAndQuotes(t *testing.T) {
	r := newRig(t, Options{})
	dir := filepath.Join(t.TempDir(), `my "café" folder`)
	r.ok(errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "h.h"), []byte("#warning careful\n#define THREE 3\n"), 0o600)))
	source := "#include \"h.h\"\nkernel void f(global int *out) { *out = THREE * TWICE(N) + sizeof(TEXT); }"
	p := r.build(source, BuildOptions{
		Includes: []string{dir}, Defines: []Define{{"N", "100"}, {"TWICE(x)", "(2 * x)"}, {"TEXT", `"a \" b"`}}, FastRelaxedMath: true,
	})
	out := r.ints(0)
	r.ok(r.launch(get(p.KernelsByName())["f"], 1, out))
	r.equal(r.read(out), []int32{606})
	r.equal(get(p.Info(PROGRAM_SOURCE)).Text(), source)
	r.equal(strings.HasSuffix(get(p.BuildInfo(r.device, PROGRAM_BUILD_OPTIONS)).Text(), "-cl-fast-relaxed-math"), true)
	warning := get(p.BuildLogs())[0].Diagnostics[0]
	r.equal(warning.String(), filepath.Join(dir, "h.h")+":1:2: warning: careful\n  #warning careful\n   ^")
}

func (r *rig) linked() *Kernel {
	header, library := get(r.cl.NewProgram("int seven(void);")), get(r.cl.NewProgram("int seven(void) { return 7; }"))
	user := get(r.cl.NewProgram("#include \"seven.h\"\nkernel void f(global int *out) { out[get_global_id(0)] = seven(); }"))
	r.ok(library.Compile(r.Context(), BuildOptions{}, nil))
	r.ok(user.Compile(r.Context(), BuildOptions{}, map[string]*Program{"seven.h": header}))
	p := get(r.cl.Link(r.Context(), BuildOptions{}, user, library))
	defer func() { r.ok(errors.Join(header.Release(), library.Release(), user.Release(), p.Release())) }()
	return get(p.NewKernel("f"))
}

func TestCompileAndLink(t *testing.T) {
	r := newRig(t, Options{})
	out, k := r.ints(0), r.linked()
	r.ok(r.launch(k, 1, out))
	r.equal(r.read(out), []int32{7})
	lonely := get(r.cl.NewProgram("int absent(void); kernel void f(global int *out) { *out = absent(); }"))
	r.ok(lonely.Compile(t.Context(), BuildOptions{}, nil))
	_, failed := errors.AsType[*BuildError](errOf(r.cl.Link(t.Context(), BuildOptions{}, lonely)))
	r.equal(failed, true)
}

func TestBinaries(t *testing.T) {
	r := newRig(t, Options{})
	p := get(r.cl.NewProgram("kernel void f(global int *out) { *out = 7; }"))
	r.equal(get(p.Info(PROGRAM_BINARY_SIZES)).Ints(), []int{0})
	r.ok(p.Build(t.Context(), BuildOptions{}))
	binary, devices := get(p.Binaries())[0], []*Device{r.device}
	again, statuses, err := r.cl.NewProgramWithBinary(devices, [][]byte{binary})
	r.ok(errors.Join(err, again.Build(t.Context(), BuildOptions{})))
	r.equal(statuses, []Status{SUCCESS})
	out, k := r.ints(0), get(again.NewKernel("f"))
	r.ok(r.launch(k, 1, out))
	r.equal(r.read(out), []int32{7})
	r.fails(again.Build(t.Context(), BuildOptions{}), INVALID_OPERATION, "has kernels")
	r.ok(k.Release())

	for n := 0; n < len(binary) && r.device.platform.isPoCL(); n += 1 + n/8 {
		for _, cut := range [][]byte{binary[:n], binary[:len(binary)-1-n]} {
			_, statuses, err = r.cl.NewProgramWithBinary(devices, [][]byte{cut})
			r.fails(err, INVALID_BINARY, "cut short")
			r.equal(statuses, []Status{INVALID_BINARY})
		}
	}
	// A driver may look at a module only when it builds it.
	bad, err := r.cl.NewProgramWithIL([]byte("no module"))
	r.equal(err != nil || bad.Build(t.Context(), BuildOptions{}) != nil, true)
	r.equal(errOf(r.cl.NewProgramWithBuiltInKernels(devices, "none")) != nil, true)
}

func TestCancelledBuild(t *testing.T) {
	r := newRig(t, Options{})
	r.program = get(r.cl.NewProgram(kernels))
	ctx, cancel := context.WithCancel(t.Context())
	results := make(chan error)
	r.program.StartBuild(ctx, BuildOptions{}, func(err error) { results <- err })
	eventually(t, "the build starts", func() bool {
		r.rt.mu.Lock()
		defer r.rt.mu.Unlock()
		return r.program.tried != nil
	})
	cancel()
	if err := receive(t, results); err != nil {
		r.fails(err, context.Canceled)
	}
	r.fails(r.program.Build(ctx, BuildOptions{}), context.Canceled)
	r.ok(r.program.Build(t.Context(), BuildOptions{}))
	r.works()
}
