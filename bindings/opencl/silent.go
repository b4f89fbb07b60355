package opencl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/worker"
)

// findSilentDrivers finds the drivers that load and yet give no platform. A loader passes over those without a word,
// and does not say which driver a platform is from. So each is tried alone, and then looked for among them all.
func (d *Diagnosis) findSilentDrivers() {
	together, togetherErr := platformNames(nil)
	for i := range d.Drivers {
		icd := &d.Drivers[i]
		if icd.Err != nil {
			continue
		}
		alone, err := platformNamesOf(icd.Library)
		isMissing := func(name string) bool { return !slices.Contains(together, name) }
		fix := "check that its hardware and its kernel module are there, or remove " + icd.Source
		switch {
		case err != nil:
			icd.Err = fmt.Errorf("could not be tried: %w", err)
			fix = "install that driver again, or remove " + icd.Source
		case len(alone) == 0:
			icd.Err = errors.New("gives no platform")
		case togetherErr != nil || slices.ContainsFunc(alone, isMissing):
			icd.Err = errors.New("gives its platform when it is alone, and not as it is registered now")
			fix = "set OCL_ICD_VENDORS to a folder with .icd files for just the drivers that you need"
		default:
			continue
		}
		d.fault(fmt.Sprintf("the driver %s, from %s, %v", icd.Library, icd.Source, icd.Err), fix)
	}
}

// platformNamesOf is platformNames with one driver registered.
func platformNamesOf(library string) ([]string, error) {
	vendors, err := os.MkdirTemp("", "clrepl-vendors-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(vendors)
	if err := os.WriteFile(filepath.Join(vendors, "only.icd"), []byte(library+"\n"), 0o600); err != nil {
		return nil, err
	}
	return platformNames(append(os.Environ(), "OCL_ICD_VENDORS="+vendors+"/", "OCL_ICD_FILENAMES="))
}

// startPatience is how long drivers get to list their platforms. Waking a GPU can take some seconds.
const startPatience = 30 * time.Second

// platformNames lists the platforms that a process with this environment finds.
func platformNames(environment []string) ([]string, error) {
	w, err := worker.Start(worker.Config{Env: environment})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	late := fmt.Errorf("there was no answer within %v", startPatience)
	timer := time.AfterFunc(startPatience, func() { w.Kill(late) })
	defer timer.Stop()
	const mostPlatforms = 64
	var count uint32
	ids := make([]driver.Handle, mostPlatforms)
	// With no platform the call is refused, and the count stays 0.
	_, err = w.Call(driver.GetPlatformIDs, []driver.Arg{driver.Word(len(ids)), driver.Out(ids), driver.Into(&count)})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, id := range ids[:min(int(count), len(ids))] {
		name := Info{Bytes: make([]byte, 1024)}
		_, err := w.Call(driver.GetPlatformInfo, []driver.Arg{
			driver.Object(id), driver.Word(PLATFORM_NAME), driver.Word(len(name.Bytes)), driver.Out(name.Bytes), {},
		})
		if err != nil {
			return nil, err
		}
		names = append(names, name.Text())
	}
	return names, nil
}
