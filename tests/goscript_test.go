package tests

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAGoScriptIsAlsoAProgram(t *testing.T) {
	t.Setenv("CLREPL_DEVICE", testDevice())
	script := filepath.Join(root, "examples/go-script/saxpy.go")
	want := goCommand(t, root, nil, "run", script, "-n", "100")
	if !strings.HasPrefix(want, "100 elements are right on ") {
		t.Fatalf("compiled, it printed %q", want)
	}
	for _, flag := range []string{"--isolate=false", "--isolate", "--log"} {
		got := clrepl(t, t.TempDir(), "", flag, script, "-n", "100")
		if got.status != 0 || got.stdout != want || strings.Contains(got.stderr, "clEnqueueNDRangeKernel") != (flag == "--log") {
			t.Errorf("with %s: %+v", flag, got)
		}
	}
	if got := clrepl(t, t.TempDir(), "", "--device", "no such device", script); got.status != 1 || !strings.Contains(got.stderr, "no such device") {
		t.Errorf("with a wrong device: %+v", got)
	}
}

func TestLispAndGoShareABuffer(t *testing.T) {
	t.Setenv("CLREPL_DEVICE", testDevice())
	for _, isolate := range []string{"", "1"} {
		t.Setenv("CLREPL_ISOLATE", isolate)
		evaluates(t, newInterp(t, nil), `
			(define queue (current-queue))
			(define samples (clCreateBuffer (current-context) '() 12))
			(go "queue.Write(context.Background(), samples, 0, opencl.Bytes([]float32{1, 2, 3}))")
			(define x (buffer->array samples 'float))
			(array-map! x sqr x)
			(define made (go "opencl.NewBufferFrom(queue.Context(), 0, []int32{7})"))
			(go "done := make(chan bool, 1); e, _ := queue.EnqueueMarker()
			     e.OnStatus(opencl.COMPLETE, func(opencl.ExecStatus) { fmt.Println(); done <- true }); queue.Flush(); <-done")
			(list (f32vector->list (go "opencl.ReadAll[float32](context.Background(), queue, samples)"))
			      (array->list (buffer->array made 'int)))`, "'((1.0 4.0 9.0) (7))")
	}
}
