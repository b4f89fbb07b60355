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

// A long replay is held back until it is queued, which the device that has no workers must be spared.
func TestAReplayOnEachOfPoCLsDevices(t *testing.T) {
	t.Setenv("CLREPL_DEVICE", "")
	const script = `(define advance (c-kernel "kernel void advance(global uint *x, uint by) { *x = (*x * 3 + by) % 1000003; }"))
	  (define x (array-zeros 'uint 1))
	  ((record-launches (advance x 1) (advance x 2)) 700)
	  (= (array-ref x 0) (for/fold ([v 0]) ([i 700]) (modulo (+ (* 9 v) 5) 1000003)))`
	for _, device := range []string{"basic", "pthread"} {
		t.Setenv("POCL_DEVICES", device)
		if got := clrepl(t, ".", "", "-e", script); got != (outcome{stdout: "#t\n"}) {
			t.Errorf("%s: %+v", device, got)
		}
	}
}
