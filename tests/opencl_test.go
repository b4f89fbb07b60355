package tests

import (
	"strings"
	"testing"
)

// Oclgrind is a platform of OpenCL 1.2.
func TestCallOfALaterVersion(t *testing.T) {
	t.Setenv("OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so")
	t.Setenv("CLREPL_DEVICE", "oclgrind")
	got := clrepl(t, t.TempDir(), "", "-e", "(clSVMAlloc (clCreateContextFromType 'CL_DEVICE_TYPE_ALL) '() 4)")
	if got.status != 1 || !strings.Contains(got.stderr, "needs OpenCL 2.0") || !strings.Contains(got.stderr, "has 1.2") {
		t.Errorf("status %d\n%s", got.status, got.stderr)
	}
}
