package lab

import (
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/extinfo"
	"github.com/clrepl/clrepl/interp"
)

// addExtensions enters the queries of a group that the extensions of owner, a platform or a device, add.
func (f facts) addExtensions(group string, owner opencl.Object, ask func(opencl.InfoKey) (opencl.Info, error)) error {
	listKey, platform := opencl.PLATFORM_EXTENSIONS, owner
	if device, ok := owner.(*opencl.Device); ok {
		listKey, platform = opencl.DEVICE_EXTENSIONS, device.Platform()
	}
	list, err := owner.Info(listKey)
	if err != nil {
		return scriptError(err)
	}
	extensions := strings.Fields(list.Text())
	version := platform.(*opencl.Platform).Version()
	for _, q := range extinfo.All() {
		if q.Group != group || !q.OfferedBy(extensions, int(version)) {
			continue
		}
		fact := func() (interp.Value, error) {
			answer, err := ask(opencl.InfoKey(q.Key))
			if err != nil {
				return interp.Void, scriptError(err)
			}
			return extensionFact(q, answer), nil
		}
		f[factName(q.CoreName(), q.Group)] = fact
		f[q.CoreName()] = fact
		f[q.Name] = fact
	}
	return nil
}

// extensionFact decodes the answer to a query of an extension as plain data: a number, a boolean, a string, bytes,
// or a list of numbers or strings. A bitfield is the list of its bits' names.
func extensionFact(q extinfo.Query, info opencl.Info) interp.Value {
	var items []interp.Value
	switch {
	case q.Bits != nil:
		names, unnamed := q.BitNames(info.Uint())
		for _, name := range names {
			items = append(items, interp.String(name))
		}
		if unnamed != 0 {
			items = append(items, interp.Int(unnamed))
		}
	case q.Answer == extinfo.Uint, q.Answer == extinfo.Ulong:
		return interp.Int(info.Uint())
	case q.Answer == extinfo.Bool:
		return interp.Bool(info.Bool())
	case q.Answer == extinfo.Text:
		return interp.String(strings.TrimSpace(info.Text()))
	case q.Answer == extinfo.Bytes:
		return interp.Bytes(info.Bytes)
	case q.Answer == extinfo.Uints:
		for _, n := range opencl.Values[uint32](info.Bytes) {
			items = append(items, interp.Int(n))
		}
	case q.Answer == extinfo.Sizes:
		for _, n := range info.Ints() {
			items = append(items, interp.Int(n))
		}
	case q.Answer == extinfo.Texts:
		for _, text := range info.Binaries {
			items = append(items, interp.String(string(text)))
		}
	}
	return interp.List(items...)
}
