package opencl

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/extinfo"
)

// DEVICE_MAX_WORK_GROUP_SIZES is OpenCL 3.1's name for [DEVICE_MAX_WORK_ITEM_SIZES].
const DEVICE_MAX_WORK_GROUP_SIZES = DEVICE_MAX_WORK_ITEM_SIZES

// SuggestedLocalSize gives the local size that the driver would choose for a launch of k over r, whose Local is
// ignored. The kernel's arguments must be set. It needs OpenCL 3.1 or the extension cl_khr_suggested_local_work_size.
func (q *Queue) SuggestedLocalSize(k *Kernel, r Range) ([]int, error) {
	const extension = "cl_khr_suggested_local_work_size"
	c := q.begin(driver.GetKernelSuggestedLocalWorkSize)
	defer c.end()
	kernel := c.use("the kernel", k)
	r.Local = nil
	var shape driver.Shape
	c.shape(&shape, &r)
	if c.err != nil {
		return nil, c.err
	}
	extensions := strings.Fields(c.query(driver.GetDeviceInfo, DEVICE_EXTENSIONS, q.device.arg()).Text())
	if c.platform.version < 31 && !slices.Contains(extensions, extension) {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported,
			"%s has neither OpenCL 3.1 nor %s", q.device.name, extension)
	}
	c.ready(q, k)
	if c.err != nil {
		return nil, c.err
	}
	// A launch without a queue only hands the kernel's arguments to the driver.
	c.accept(c.send(k, &driver.Shape{Kernel: k.id}, nil, false))
	local := make([]int, len(r.Global))
	offset, global := driver.In(shape.Offset[:]), driver.In(shape.Global[:])
	c.do(q.arg(), kernel, driver.Word(len(local)), offset, global, driver.Out(local))
	if c.err != nil {
		return nil, c.err
	}
	return local, nil
}

// readTexts gives the strings that an answer points to, if its query is of that kind, as those of SPIR-V's names are.
func (c *call) readTexts(info Info) [][]byte {
	if query, ok := extinfo.WithKey(uint32(info.Key)); !ok || query.Answer != extinfo.Texts {
		return nil
	}
	var texts [][]byte
	for _, address := range driver.Values[uint64](info.Bytes) {
		texts = append(texts, c.readText(address))
	}
	return texts
}

// readText copies a C string out of the driver's memory, which may be another process's.
func (c *call) readText(address uint64) []byte {
	// No read crosses a multiple of this size, so none reaches into a page that the string does not.
	const chunk = 64
	var text []byte
	for c.err == nil {
		window := c.driver.Map(driver.Mapped{Address: address, Rows: driver.Whole(int(chunk - address%chunk))})
		c.accept(driver.Result{}, errors.Join(window.Arrive(true), window.Leave()))
		view := window.Bytes()
		part, _, ended := bytes.Cut(view, []byte{0})
		text = append(text, part...)
		if ended {
			break
		}
		address += uint64(len(view))
	}
	return text
}
