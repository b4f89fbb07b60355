package tests

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// sharingScript checks #:devices on two devices, and shared is its outcome if all is well.
const sharingScript = "testdata/many-devices.clscript"

var shared = outcome{stdout: "shared\n"}

func twoLocalDevices(t *testing.T) {
	t.Setenv("CLREPL_DEVICE", "")
	t.Setenv("POCL_DEVICES", "pthread pthread")
}

func TestManyDevices(t *testing.T) {
	twoLocalDevices(t)
	if got := clrepl(t, ".", "", sharingScript); got != shared {
		t.Errorf("%+v", got)
	}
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
