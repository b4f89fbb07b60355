package opencl

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/native"
)

// Diagnosis is how OpenCL is installed on this machine.
type Diagnosis struct {
	Loader  string // the OpenCL library, or "" if it cannot be loaded
	Drivers []ICD
	Faults  []Fault
}

// ICD is a driver that the loader is told about.
type ICD struct {
	Source  string // the .icd file or the environment variable that names it
	Library string
	Err     error // why it cannot be loaded, or gives no platform
}

// Fault is something that is wrong with the installation.
type Fault struct{ Problem, Fix string }

// Diagnose examines the loader, the ICD files and the drivers' libraries, which it loads.
// It also tries each driver in a child process.
func Diagnose() Diagnosis {
	var d Diagnosis
	var err error
	if d.Loader, err = native.Load(); err != nil {
		d.fault("the OpenCL loader cannot be loaded: "+err.Error(), installAdvice())
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return d // their loaders have no ICD files
	}
	where := d.findDrivers()
	for i := range d.Drivers {
		icd := &d.Drivers[i]
		if icd.Err == nil {
			icd.Err = native.TryLibrary(icd.Library)
		}
		if icd.Err != nil {
			d.fault(fmt.Sprintf("%s names a driver that cannot be loaded: %v", icd.Source, icd.Err), "install that driver again, or remove "+icd.Source)
		} else if strings.Contains(icd.Library, "pocl") {
			d.checkPoCLCache()
		}
	}
	if err == nil && d.Loader != native.Preloaded {
		d.findSilentDrivers()
	}
	if len(d.Drivers) == 0 && err == nil {
		d.fault("no driver is registered in "+where, installAdvice())
	}
	return d
}

func (d *Diagnosis) fault(problem, fix string) { d.Faults = append(d.Faults, Fault{problem, fix}) }

func installAdvice() string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return "install your GPU's driver"
	}
	return "install your GPU's OpenCL driver, or PoCL for the CPU: apt install ocl-icd-libopencl1 pocl-opencl-icd, " +
		"dnf install ocl-icd pocl, or pacman -S ocl-icd pocl"
}

// findDrivers looks where loaders do, and returns that place.
func (d *Diagnosis) findDrivers() string {
	for _, library := range filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES")) {
		d.Drivers = append(d.Drivers, ICD{Source: "OCL_ICD_FILENAMES", Library: library})
	}
	dir, chosen := cmp.Or(os.Getenv("OPENCL_VENDOR_PATH"), "/etc/OpenCL/vendors"), os.Getenv("OCL_ICD_VENDORS")
	if info, err := os.Stat(chosen); err == nil && info.IsDir() {
		dir = chosen
	} else if strings.HasSuffix(chosen, ".icd") {
		if filepath.Base(chosen) == chosen && err != nil {
			chosen = filepath.Join(dir, chosen)
		}
		d.readICD(chosen)
		return chosen
	} else if chosen != "" {
		d.Drivers = append(d.Drivers, ICD{Source: "OCL_ICD_VENDORS", Library: chosen})
		return chosen
	}
	entries, _ := os.ReadDir(dir) // a missing folder has no drivers
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".icd") {
			d.readICD(filepath.Join(dir, entry.Name()))
		}
	}
	return dir
}

func (d *Diagnosis) readICD(path string) {
	text, err := os.ReadFile(path)
	library, _, _ := strings.Cut(string(text), "\n")
	if err == nil && library == "" {
		err = fmt.Errorf("the file is empty")
	} else if strings.HasSuffix(library, "\r") {
		err = fmt.Errorf("the file has Windows line ends")
	}
	d.Drivers = append(d.Drivers, ICD{Source: path, Library: library, Err: err})
}

// checkPoCLCache finds the fault that makes PoCL report no devices.
func (d *Diagnosis) checkPoCLCache() {
	dir := os.Getenv("POCL_CACHE_DIR")
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return // PoCL then uses the temporary folder
		}
		dir = filepath.Join(cache, "pocl")
	}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(dir, "probe"); err == nil {
			os.Remove(probe)
		}
	}
	if err != nil {
		d.fault("PoCL cannot use its cache: "+err.Error(), "set POCL_CACHE_DIR to a folder that you can write to")
	}
}

func advice(faults []Fault) string {
	var text strings.Builder
	for _, f := range faults {
		fmt.Fprintf(&text, "\n  %s\n  fix: %s", f.Problem, f.Fix)
	}
	return text.String()
}

// noDriver fails a call for want of a platform. Err is why the driver did not start, if that is known.
func (c *call) noDriver(err error) {
	if c.err != nil {
		return
	}
	faults := Diagnose().Faults
	if len(faults) == 0 && err != nil {
		c.failWith(PLATFORM_NOT_FOUND_KHR, ErrNoDriver, "%v", err)
	} else if len(faults) == 0 {
		faults = []Fault{{"the drivers load, and none finds its hardware", installAdvice()}}
	}
	c.failWith(PLATFORM_NOT_FOUND_KHR, ErrNoDriver, "there is no OpenCL driver%s", advice(faults))
}
