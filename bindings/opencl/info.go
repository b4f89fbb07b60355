package opencl

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/extinfo"
)

// InfoKey names an info query, such as [DEVICE_NAME]. Those of extensions and of OpenCL 3.1, such as
// [DEVICE_WARP_SIZE_NV], work too. [Info.Value] gives their raw bytes, so read them with a method such as [Info.Uint].
type InfoKey uint32

var infoKeys = sync.OnceValue(func() map[InfoKey]*Constant {
	keys := map[InfoKey]*Constant{}
	for i := range slices.Backward(constants[:]) {
		if c := &constants[i]; c.Answer != "" {
			keys[InfoKey(c.Value)] = c
		}
	}
	return keys
})

// Constant returns the key's row of the table. That of an unknown key has only a Name and a Value.
func (k InfoKey) Constant() Constant {
	if c := infoKeys()[k]; c != nil {
		return *c
	}
	if query, ok := extinfo.WithKey(uint32(k)); ok {
		return Constant{Name: query.CoreName(), Value: int64(k)}
	}
	return Constant{Name: fmt.Sprintf("%#x", uint32(k)), Value: int64(k)}
}

func (k InfoKey) String() string { return k.Constant().Name }

// Info is the answer to a query. The Answer of its key's [Constant] says which method suits it.
type Info struct {
	Key      InfoKey
	Bytes    []byte   // as the driver gave it
	Objects  []Object // the objects that it names; for CONTEXT_PROPERTIES, the platform
	Binaries [][]byte // for PROGRAM_BINARIES, and the names that a query such as DEVICE_SPIRV_EXTENSIONS points to
}

// NameVersion is a cl_name_version.
type NameVersion struct {
	Name                string
	Major, Minor, Patch int
}

// Uint returns a number, an enumeration or a bitfield.
func (i Info) Uint() uint64 {
	switch {
	case len(i.Bytes) >= 8:
		return binary.NativeEndian.Uint64(i.Bytes)
	case len(i.Bytes) >= 4:
		return uint64(binary.NativeEndian.Uint32(i.Bytes))
	}
	return 0
}

// Int is Uint for sizes, and for the enumerations that can be negative.
func (i Info) Int() int {
	if len(i.Bytes) >= 8 || i.Key.Constant().Answer == "cl_uint" {
		return int(i.Uint())
	}
	return int(int32(i.Uint()))
}

// Bool returns a cl_bool.
func (i Info) Bool() bool { return i.Uint() != 0 }

// Ints returns an array of sizes or properties.
func (i Info) Ints() []int { return slices.Clone(driver.Values[int](i.Bytes)) }

// Text returns a string, without its closing NUL.
func (i Info) Text() string {
	text, _, _ := bytes.Cut(i.Bytes, []byte{0})
	return string(text)
}

// Names returns the C name of an enumeration's value, or those of a bitfield's bits.
func (i Info) Names() []string { return Names(i.Key.Constant().Answer, int64(i.Int())) }

// Versions returns an array of cl_name_version, or one cl_version without a name.
func (i Info) Versions() []NameVersion {
	var all []NameVersion
	for entry := range slices.Chunk(i.Bytes, 4+64) {
		if len(entry) >= 4 {
			v := int(binary.NativeEndian.Uint32(entry))
			all = append(all, NameVersion{Info{Bytes: entry[4:]}.Text(), v >> 22, v >> 12 & 0x3ff, v & 0xfff})
		}
	}
	return all
}

func (v NameVersion) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %d.%d.%d", v.Name, v.Major, v.Minor, v.Patch))
}

// Value returns the answer in the type that suits it: string (text, a cl_version, or an enumeration's
// name), bool, uint64, []int, []string (a bitfield, or an image format), []NameVersion, Object (which
// may be nil), []Object, [][]byte or []byte.
func (i Info) Value() any {
	answer := i.Key.Constant().Answer
	_, object := objectKinds[answer]
	switch group := constantGroups()[answer]; {
	case answer == "char[]":
		return i.Text()
	case answer == "cl_bool":
		return i.Bool()
	case answer == "cl_version" && len(i.Bytes) >= 4:
		return i.Versions()[0].String()
	case answer == "cl_name_version[]":
		return i.Versions()
	case answer == "cl_device_id[]":
		return i.Objects
	case object && len(i.Objects) == 0:
		return nil
	case object:
		return i.Objects[0]
	case answer == "cl_image_format":
		return strings.Fields(i.ImageFormat().String())
	case i.Key == PROGRAM_BINARIES:
		return i.Binaries
	case answer == "" || answer == "unsigned char[]":
		return i.Bytes
	case strings.HasSuffix(answer, "[]"):
		return i.Ints()
	case group != nil && group[0].Bitfield:
		return i.Names()
	case group != nil:
		return nameOf(answer, int64(i.Int()))
	}
	return i.Uint()
}

// ImageFormat returns a cl_image_format.
func (i Info) ImageFormat() ImageFormat {
	if formats := driver.Values[ImageFormat](i.Bytes); formats != nil {
		return formats[0]
	}
	return ImageFormat{}
}

func (i Info) String() string { return fmt.Sprint(i.Value()) }

var objectKinds = map[string]Kind{
	"cl_platform_id": KindPlatform, "cl_device_id": KindDevice, "cl_device_id[]": KindDevice, "cl_context": KindContext,
	"cl_command_queue": KindQueue, "cl_mem": KindBuffer, "cl_program": KindProgram,
}

var otherQueries = map[string]driver.Func{
	"cl_image_info": driver.GetImageInfo, "cl_pipe_info": driver.GetPipeInfo, "cl_profiling_info": driver.GetEventProfilingInfo,
}

// InfoKeys returns the queries that [Object.Info] takes for this kind of object.
func (k Kind) InfoKeys() []InfoKey {
	var keys []InfoKey
	for group := range strings.FieldsSeq(kinds[k].queries) {
		for _, c := range constantGroups()[group] {
			if key := InfoKey(c.Value); !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// Info answers a query about the object. That includes an image's, a pipe's and an event's profiling queries.
func (h *handle) Info(key InfoKey) (Info, error) {
	fn, ok := otherQueries[key.Constant().Group]
	if !ok {
		fn = kinds[h.kind].info
	}
	c := h.begin(fn)
	defer c.end()
	c.rt.flushDropped()
	if h.kind == KindSVM {
		c.fail(INVALID_VALUE, "shared virtual memory has no info queries")
	}
	info, known := Info{}, false
	if own, ok := h.self.(interface {
		ownInfo(*call, InfoKey) (Info, bool)
	}); ok && c.err == nil {
		info, known = own.ownInfo(c, key)
	}
	if !known {
		info = c.lookUp(kinds[h.kind].queries, key, h.arg())
	}
	c.logQuery(h, key)
	if c.err == nil && strings.HasSuffix(key.String(), "_REFERENCE_COUNT") && !h.permanent {
		binary.NativeEndian.PutUint32(info.Bytes, uint32(info.Int())+uint32(h.refs)-1)
	}
	return info, c.err
}

// lookUp makes the user's query, whose key must be of one of the groups, and finds the objects in the answer.
func (c *call) lookUp(groups string, key InfoKey, about ...driver.Arg) Info {
	row := key.Constant()
	if !strings.Contains(groups, row.Group) {
		c.fail(INVALID_VALUE, "%v is a %s, and this takes a %s", key, row.Group, strings.ReplaceAll(groups, " ", " or "))
	}
	if c.err != nil {
		return Info{}
	}
	info := c.query(c.fn, key, about...)
	if status := c.refused(); status != SUCCESS && row.Since > c.platform.version {
		c.err = nil
		c.needs(row.Since, row.Name)
	} else if status == INVALID_VALUE {
		c.explain("the driver does not answer %v for this object", key)
	}
	if kind, ok := objectKinds[row.Answer]; ok {
		for _, id := range driver.Values[driver.Handle](info.Bytes) {
			if id != 0 {
				info.Objects = append(info.Objects, c.handOut(kind, id))
			}
		}
	}
	if row.Answer == "" {
		info.Binaries = c.readTexts(info)
	}
	if key == CONTEXT_PROPERTIES {
		info.Objects = []Object{c.platform}
	}
	return info
}

// query asks fn about an object. The answer is empty if the call has failed.
func (c *call) query(fn driver.Func, key InfoKey, about ...driver.Arg) Info {
	var size int
	ask := func(data []byte) {
		args := append(slices.Clip(about), driver.Word(key), driver.Word(len(data)), driver.Out(data), driver.Into(&size))
		c.ask(fn, args...)
	}
	if ask(nil); c.err != nil {
		return Info{Key: key}
	}
	data := make([]byte, size)
	if size > 0 {
		ask(data)
	}
	return Info{Key: key, Bytes: data}
}

func textInfo(key InfoKey, text string) Info { return Info{Key: key, Bytes: []byte(text + "\x00")} }

func wordInfo(key InfoKey, word uint64) Info {
	return Info{Key: key, Bytes: binary.NativeEndian.AppendUint64(nil, word)}
}
