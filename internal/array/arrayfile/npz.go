package arrayfile

import (
	"archive/zip"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/dtype"
)

// maxMembers is the most arrays in a .npz file. Each becomes a buffer on a device.
const maxMembers = 100_000

// ReadArchive reads a .npz file, which is a ZIP archive of .npy files, and passes each array to take. That must read
// the array's data. Unlike [Read], it gives NumPy's booleans and complex numbers their own types.
func ReadArchive(file io.ReaderAt, size int64, take func(key string, a *dtype.Stream) error) error {
	archive, err := zip.NewReader(file, size)
	if errors.Is(err, zip.ErrFormat) || errors.Is(err, io.ErrUnexpectedEOF) {
		return advice.Errorf("this is no .npz file, or it is cut off; %s reads a file of one array", advice.Load)
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // the names are keys here, never paths
		return err
	}
	if len(archive.File) > maxMembers {
		return fmt.Errorf("the archive has %d members; the limit is %d", len(archive.File), maxMembers)
	}
	seen := map[string]bool{}
	for _, member := range archive.File {
		if strings.HasSuffix(member.Name, "/") || strings.HasPrefix(member.Name, "__MACOSX/") {
			continue // what zip programs add
		}
		key := strings.TrimSuffix(member.Name, ".npy")
		if seen[key] {
			return fmt.Errorf("the archive has two arrays called %.100q", key)
		}
		seen[key] = true
		err := readMember(member, func(a *dtype.Stream) error { return take(key, a) })
		if errors.Is(err, zip.ErrChecksum) {
			err = errors.New("it is damaged: its checksum is wrong")
		}
		if err != nil {
			return fmt.Errorf("%.100q: %w", member.Name, err)
		}
	}
	return nil
}

// maxTrailing is the most bytes that a member may have after its array. NumPy writes none.
const maxTrailing = 1 << 20

func readMember(member *zip.File, take func(*dtype.Stream) error) error {
	const encrypted = 1
	if member.Flags&encrypted != 0 {
		return errors.New("it is encrypted; unpack the archive first")
	}
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	in := bufio.NewReader(content)
	start, err := in.Peek(len(npyMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(start) != npyMagic {
		return errors.New("it is no .npy file, and a .npz file holds only those")
	}
	a, err := readNpyAs(in, int64(min(member.UncompressedSize64, math.MaxInt64)), ownType)
	if err != nil {
		return err
	}
	if err := take(a); err != nil {
		return err
	}
	// The checksum is only compared at the very end.
	if _, err := io.CopyN(io.Discard, in, maxTrailing); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("it has far more bytes than its header says"))
	}
	return nil
}

// WriteArchive stores arrays as a .npz file, in the order of their keys and without compression, as NumPy's savez does.
func WriteArchive(name string, w io.Writer, arrays map[string]*dtype.Stream) error {
	if extension(name) != ".npz" {
		return errors.New("the name must end in .npz")
	}
	if len(arrays) > maxMembers {
		return fmt.Errorf("there are %d arrays; the limit is %d", len(arrays), maxMembers)
	}
	archive := zip.NewWriter(w)
	for _, key := range slices.Sorted(maps.Keys(arrays)) {
		// Python ends a name at the first, and takes the second for a folder on Windows.
		if strings.ContainsAny(key, "\x00\\") || strings.HasPrefix(key, "__MACOSX/") {
			return fmt.Errorf("the key %.100q would not be read back as it is", key)
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: key + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := writeNpy(member, arrays[key]); err != nil {
			return fmt.Errorf("%.100q: %w", key, err)
		}
		arrays[key].Data = nil // which frees its buffer
	}
	return archive.Close()
}
