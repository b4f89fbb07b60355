package tests

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// checkSharing runs the checks of #:devices, with flags that give two devices.
func checkSharing(t *testing.T, flags ...string) {
	t.Helper()
	got := clrepl(t, "testdata", "", append(flags, "many-devices.clscript")...)
	if got.status != 0 || got.stdout != "shared\n" {
		t.Errorf("%+v", got)
	}
}

func twoLocalDevices(t *testing.T) {
	t.Setenv("CLREPL_DEVICE", "")
	t.Setenv("POCL_DEVICES", "pthread pthread")
}

func TestManyDevices(t *testing.T) {
	twoLocalDevices(t)
	checkSharing(t)
}

func TestAllDevicesStartBeforeAnyIsAwaited(t *testing.T) {
	twoLocalDevices(t)
	for _, call := range []string{"(array-sum x #:devices '(0 1))", "(array-map - x #:devices '(0 1))"} {
		log := clrepl(t, ".", "", "--log", "-e", "(use-device! 0) (define x (array-range 'long 100)) "+call).stderr
		_, after, _ := strings.Cut(log, "clEnqueueNDRangeKernel")
		steps := regexp.MustCompile(`clFlush|clEnqueueNDRangeKernel|clWaitForEvents|clFinish`).FindAllString(after, 4)
		if !slices.Equal(steps, []string{"clFlush", "clEnqueueNDRangeKernel", "clFlush", "clWaitForEvents"}) {
			t.Errorf("%s: after the first launch come %v in\n%s", call, steps, log)
		}
	}
}
