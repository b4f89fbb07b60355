package opencl

import (
	"bytes"
	"encoding/binary"
)

const poclMagic = "poclbin\x00"

// cutShort reports whether a program binary is known to be incomplete. PoCL reads past the end of its own.
func cutShort(data []byte) bool {
	if len(data) <= len(poclMagic) {
		return bytes.HasPrefix([]byte(poclMagic), data)
	}
	if !bytes.HasPrefix(data, []byte(poclMagic)) {
		return false
	}
	// The header has the magic, a device hash, the version, the count of kernels, flags, the count of files and a build hash.
	const version, kernels, files, headerSize, knownVersion = 16, 20, 32, 36 + 41, 9
	if len(data) < headerSize {
		return true
	}
	order := binary.LittleEndian
	if order.Uint32(data[version:]) != knownVersion {
		return false
	}
	rest := data[headerSize:]
	// Each group of files has its size before it, and each kernel has its size in its first field.
	for i := range uint64(order.Uint32(data[files:])) + uint64(order.Uint32(data[kernels:])) {
		if len(rest) < 8 {
			return true
		}
		size := order.Uint64(rest)
		if i < uint64(order.Uint32(data[files:])) {
			rest = rest[8:]
		} else if size < 8 {
			return true
		}
		if size > uint64(len(rest)) {
			return true
		}
		rest = rest[size:]
	}
	return false
}
