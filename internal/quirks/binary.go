package quirks

import (
	"bytes"
	"encoding/binary"
)

const (
	poclMagic = "poclbin\x00"
	elfMagic  = "\x7fELF\x02\x01" // of 64 bits, little-endian
)

var littleEndian = binary.LittleEndian

// CutShort reports whether a program's binary is known to be incomplete. Drivers trust the sizes inside a binary, and
// read past its end. A format that is not known here is left to its driver.
func CutShort(data []byte) bool {
	switch {
	case bytes.HasPrefix([]byte(poclMagic), data), bytes.HasPrefix([]byte(elfMagic), data):
		return true
	case bytes.HasPrefix(data, []byte(poclMagic)):
		return poclIsCutShort(data)
	case bytes.HasPrefix(data, []byte(elfMagic)):
		return elfIsCutShort(data)
	}
	return false
}

// poclIsCutShort reads versions 9 to 11 of the format, which PoCL 3.1 to 7 write.
// It has a header, groups of files, and kernels.
func poclIsCutShort(data []byte) bool {
	const (
		versionAt, kernelsAt, flagsAt, groupsAt = 16, 20, 24, 32
		headerSize                              = 36 + 41 // The build's hash comes last.
		firstVersion, lastVersion               = 9, 11
		hasVariables                            = 1 << 1 // The size of the program's variables follows the header.
		wordSize                                = 8
	)
	if len(data) < headerSize {
		return true
	}
	if version := littleEndian.Uint32(data[versionAt:]); version < firstVersion || version > lastVersion {
		return false
	}
	rest := data[headerSize:]
	if littleEndian.Uint64(data[flagsAt:])&hasVariables != 0 {
		rest = rest[min(wordSize, len(rest)):]
	}
	groups, kernels := uint64(littleEndian.Uint32(data[groupsAt:])), uint64(littleEndian.Uint32(data[kernelsAt:]))
	for i := range groups + kernels {
		if len(rest) < wordSize {
			return true
		}
		// A group has its size before it, and a kernel has its size as its first field.
		size := littleEndian.Uint64(rest)
		if i < groups {
			rest = rest[wordSize:]
		} else if size < wordSize {
			return true
		}
		if size > uint64(len(rest)) {
			return true
		}
		rest = rest[size:]
	}
	return false
}

// elfIsCutShort checks that the table of sections, and each section, lies in the data. Intel's and AMD's are such.
func elfIsCutShort(data []byte) bool {
	const (
		tableAt, entrySizeAt, countAt, headerSize = 40, 58, 60, 64
		typeAt, offsetAt, sizeAt, entrySize       = 4, 24, 32, 64 // of an entry of the table
		takesNoRoom                               = 8             // SHT_NOBITS
	)
	if len(data) < headerSize {
		return true
	}
	if littleEndian.Uint16(data[entrySizeAt:]) != entrySize {
		return false
	}
	total := uint64(len(data))
	holds := func(offset, size uint64) bool { return offset <= total && size <= total-offset }
	table, count := littleEndian.Uint64(data[tableAt:]), uint64(littleEndian.Uint16(data[countAt:]))
	if !holds(table, count*entrySize) {
		return true
	}
	for i := range count {
		entry := data[table+i*entrySize:]
		offset, size := littleEndian.Uint64(entry[offsetAt:]), littleEndian.Uint64(entry[sizeAt:])
		if littleEndian.Uint32(entry[typeAt:]) != takesNoRoom && !holds(offset, size) {
			return true
		}
	}
	return false
}
