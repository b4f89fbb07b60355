package hostmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapPages(size int) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size), nil
}

func unmapPages(pages []byte) {
	_ = windows.VirtualFree(address(pages), 0, windows.MEM_RELEASE) // it fails only for an address that VirtualAlloc did not give
}
