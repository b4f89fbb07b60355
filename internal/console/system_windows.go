package console

import (
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32         = windows.NewLazySystemDLL("kernel32.dll")
	peekNamedPipe    = kernel32.NewProc("PeekNamedPipe")
	peekConsoleInput = kernel32.NewProc("PeekConsoleInputW")
)

// readable polls, because a pipe cannot be waited for, and a console also wakes for events that give no text.
func readable(fd int, patience time.Duration) bool {
	const pause = 5 * time.Millisecond
	for end := time.Now().Add(patience); wouldBlock(uintptr(fd)); time.Sleep(pause) {
		if !time.Now().Before(end) {
			return false
		}
	}
	return true
}

// An inputRecord is an INPUT_RECORD, with the fields of a key's event.
type inputRecord struct {
	kind, _       uint16
	down          int32
	_, _, _, char uint16
	_             uint32
}

// wouldBlock is false for a file, and after a failure, which is for the read to report.
func wouldBlock(handle uintptr) bool {
	var count uint32
	if ok, _, _ := peekNamedPipe.Call(handle, 0, 0, 0, uintptr(unsafe.Pointer(&count)), 0); ok != 0 {
		return count == 0
	}
	var records [256]inputRecord
	ok, _, _ := peekConsoleInput.Call(handle, uintptr(unsafe.Pointer(&records)), uintptr(len(records)), uintptr(unsafe.Pointer(&count)))
	return ok != 0 && int(count) < len(records) && !slices.ContainsFunc(records[:count], func(r inputRecord) bool {
		return r.kind == windows.KEY_EVENT && r.down != 0 && r.char != 0
	})
}

// ProcessorTime is what the process has used so far.
func ProcessorTime() (total time.Duration) {
	var created, exited windows.Filetime
	var used [2]windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &used[0], &used[1]) // it fails only for a bad handle
	for _, t := range used {
		total += 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return total
}
