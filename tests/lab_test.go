package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCompileKernelsScript(t *testing.T) {
	dir, script := t.TempDir(), filepath.Join(root, "scripts", "compile-kernels.clscript")
	if err := os.MkdirAll(filepath.Join(dir, "my kernels", "deep"), 0o777); err != nil {
		t.Fatal(err)
	}
	for name, source := range map[string]string{
		"two.cl":       "kernel void b(int n) {}\nkernel void a(int n) {}\n",
		"deep/size.cl": "kernel void size(global int *x) {\n  x[0] = SIZE;\n}\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, "my kernels", name), []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got := clrepl(t, dir, "", script, "my kernels"); got.status != 1 ||
		!strings.Contains(got.stdout, "size.cl:2:10") || !strings.Contains(got.stdout, "ok      my kernels/two.cl: a b") {
		t.Errorf("without SIZE: %+v", got)
	}
	if got := clrepl(t, dir, "", script, "-D", "SIZE=4", "my kernels"); got.status != 0 || strings.Contains(got.stdout, "FAILED") {
		t.Errorf("with SIZE: %+v", got)
	}
	if got := clrepl(t, dir, "", script, t.TempDir()); got.status != 1 || !strings.Contains(got.stderr, "no .cl file") {
		t.Errorf("with no kernels: %+v", got)
	}
}

func TestDeviceReportScript(t *testing.T) {
	type figure struct {
		Value float64
		Unit  string
	}
	var reports []struct {
		Name                string
		Copy, Upload, Float figure
	}
	got := clrepl(t, root, "", "scripts/device-report.clscript", "--json", "--mib", "1")
	if err := json.Unmarshal([]byte(got.stdout), &reports); err != nil || len(reports) == 0 {
		t.Fatalf("%v: %+v", err, got)
	}
	for _, r := range reports {
		if r.Name == "" || min(r.Copy.Value, r.Upload.Value, r.Float.Value) <= 0 || r.Float.Unit != "GFLOP/s" {
			t.Errorf("the report is %+v", r)
		}
	}
}
