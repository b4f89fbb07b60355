// Package arrayfile reads and writes arrays as .npy, .npz, CSV, TSV, PNG and JPEG files. Elements pass as a stream, so
// that a large array need not be held on the host.
package arrayfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Options say how to read a file. The zero value takes everything from the file.
type Options struct {
	Type *dtype.Type // of the elements; a vector or struct takes up the last dimension
	// OwnTypes gives NumPy's booleans and complex numbers their own types, and not uchar and vectors, if Type is nil.
	OwnTypes bool

	// For CSV and TSV only.
	Delimiter rune
	Decimal   rune     // '.' or ','
	SkipRows  int      // lines to pass over at the start
	LeaveOut  []int    // other rows to pass over, by their lines from 1
	Columns   []Column // the columns to read, in this order
	Header    Answer   // whether the first row that is not passed over holds the columns' names
	Comments  Answer   // whether a row that starts with # is a comment
}

// Answer is what the user has said on a point where a table can be ambiguous.
type Answer int

// The answers.
const (
	Unsaid Answer = iota
	Yes
	No
)

func (o Options) describeTable() bool {
	return o.Delimiter != 0 || o.Decimal != 0 || o.SkipRows != 0 || o.LeaveOut != nil || o.Columns != nil ||
		o.Header != Unsaid || o.Comments != Unsaid
}

// Read parses the start of a file of size bytes, or of unknown size if that is negative. The result's Data reads
// the rest from r. Binary formats are known by their content, and text by the extension of name.
func Read(name string, r io.Reader, size int64, opts Options) (*dtype.Stream, error) {
	in := bufio.NewReader(r)
	start, err := in.Peek(len(pngMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(start) == 0 {
		return nil, errors.New("the file is empty")
	}
	starts := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	var read func(*bufio.Reader, int64, *dtype.Type) (*dtype.Stream, error)
	switch ext := extension(name); {
	case starts(npyMagic) && opts.OwnTypes && opts.Type == nil:
		read = func(in *bufio.Reader, size int64, _ *dtype.Type) (*dtype.Stream, error) {
			return readNpyAs(in, size, ownType)
		}
	case starts(npyMagic):
		read = readNpy
	case starts(pngMagic), starts(jpegMagic):
		read = readImage
	case starts("PK\x03\x04"):
		return nil, advice.Errorf("this is a ZIP archive, such as .npz or .xlsx; use %s for .npz, "+
			"or save one sheet as .csv", advice.LoadArchive)
	case starts("\x1f\x8b"):
		return nil, errors.New("the file is compressed with gzip; unpack it first")
	case ext == ".csv", ext == ".tsv", ext == ".txt":
		return readTable(in, size, ext, opts)
	case ext == ".npy", ext == ".png", ext == ".jpg", ext == ".jpeg":
		return nil, fmt.Errorf("this is no %s file, or it is cut off: it starts with %q", ext, start)
	default:
		return nil, errors.New("unknown format; the formats are .npy, .csv, .tsv, .png and .jpg")
	}
	if opts.describeTable() {
		return nil, advice.Errorf("every option but %s is for CSV and TSV files only", advice.Type)
	}
	return read(in, size, opts.Type)
}

// Write stores a in the format that the extension of name gives.
func Write(name string, w io.Writer, a *dtype.Stream) error {
	switch extension(name) {
	case ".npy":
		return writeNpy(w, a)
	case ".csv":
		return writeTable(w, a, ',')
	case ".tsv":
		return writeTable(w, a, '\t')
	case ".png":
		return writePNG(w, a)
	}
	return errors.New("the name must end in .npy, .csv, .tsv or .png")
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// group gives the shape of an array of t that is made from values of the given shape, each of which has
// `leaves` numbers. Where those are single numbers and t has more, t takes up the last dimension.
func group(shape dtype.Shape, leaves int, t *dtype.Type) (dtype.Shape, error) {
	need := len(t.Leaves())
	switch last := len(shape) - 1; {
	case need == leaves:
		return shape, shape.Check(t.Size)
	case leaves == 1 && last >= 0 && shape[last] == need:
		return shape[:last], shape[:last].Check(t.Size)
	case leaves == 1 && t.Kind == dtype.KindComplex:
		return nil, advice.Errorf("%s needs complex numbers, or a last dimension of 2 for their parts, and the file "+
			"has real numbers of the shape %v; load it as it is, and convert it with %s",
			t, shape, advice.Convert.With(t))
	case leaves == 1:
		return nil, fmt.Errorf("%s needs a last dimension of %d, and the file's shape is %v", t, need, shape)
	}
	return nil, fmt.Errorf("each element in the file has %d numbers, and %s has %d", leaves, t, need)
}

// lanesAsDimension views vectors as scalars in one more dimension, as the formats store them.
func lanesAsDimension(a *dtype.Stream) *dtype.Stream {
	t := a.Type
	if t.Kind != dtype.KindVector {
		return a
	}
	data := a.Data
	if packed := t.Len * t.Elem.Size; packed != t.Size {
		data = newRecoder(a.Data, a.Shape.Len(), t.Size, packed, func(dst, src []byte, _ int) error {
			copy(dst, src)
			return nil
		})
	}
	return &dtype.Stream{Type: t.Elem, Shape: append(slices.Clone(a.Shape), t.Len), Data: data}
}

// recoder rewrites a stream of records of one size as records of another, a batch at a time.
type recoder struct {
	source           io.Reader
	done, count      int
	inSize, outSize  int
	in, out, pending []byte
	recode           func(dst, src []byte, index int) error
}

func newRecoder(source io.Reader, count, inSize, outSize int, recode func(dst, src []byte, index int) error) *recoder {
	batch := min(count, 1+1<<18/max(inSize, outSize))
	return &recoder{
		source: source, count: count, inSize: inSize, outSize: outSize, recode: recode,
		in: make([]byte, batch*inSize), out: make([]byte, batch*outSize),
	}
}

func (r *recoder) Read(p []byte) (int, error) {
	if len(r.pending) == 0 {
		batch := min(r.count-r.done, len(r.out)/r.outSize)
		if batch == 0 {
			return 0, io.EOF
		}
		if _, err := io.ReadFull(r.source, r.in[:batch*r.inSize]); err != nil {
			return 0, err
		}
		for i := range batch {
			if err := r.recode(r.out[i*r.outSize:][:r.outSize], r.in[i*r.inSize:][:r.inSize], r.done+i); err != nil {
				return 0, err
			}
		}
		r.done += batch
		r.pending = r.out[:batch*r.outSize]
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}
