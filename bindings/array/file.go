package array

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/clrepl/clrepl/internal/array/arrayfile"
	"github.com/clrepl/clrepl/internal/array/device"
)

// Load reads a .npy, CSV, TSV, PNG or JPEG file. The elements of a .npy file keep their type, unless there is the
// option [As]. A table that can be read in two ways is an error, which names the option that settles it.
func (d Device) Load(ctx context.Context, path string, options ...Option) (*Array, error) {
	return d.make(ctx, "Load", options, func(c *call) (*device.Array, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		c.file.Type, c.file.OwnTypes = c.as, true
		return arrayfile.Load(ctx, c.session, path, file, c.file)
	})
}

// LoadArchive reads the arrays of a .npz file, by name.
func (d Device) LoadArchive(ctx context.Context, path string) (map[string]*Array, error) {
	arrays := map[string]*Array{}
	err := d.run(ctx, "LoadArchive", nil, func(c *call) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		keep := func(key string, a *device.Array) { arrays[key] = public(a) }
		return arrayfile.LoadArchive(ctx, c.session, path, file, keep)
	})
	if err != nil {
		return nil, err
	}
	return arrays, nil
}

// Save writes a as .npy, .csv, .tsv or .png, by the end of the path. If it fails, the old file is left whole.
func (a *Array) Save(ctx context.Context, path string) error {
	return a.run(ctx, "Save", nil, func(_ *call, a *device.Array) error { return arrayfile.Save(path, path, a) })
}

// SaveArchive writes arrays of one runtime as a .npz file. If it fails, the old file is left whole.
func SaveArchive(ctx context.Context, path string, arrays map[string]*Array) error {
	keys := slices.Sorted(maps.Keys(arrays))
	if len(keys) == 0 {
		return failure("SaveArchive", arrayfile.SaveArchive(path, path, nil))
	}
	return arrays[keys[0]].run(ctx, "SaveArchive", nil, func(c *call, _ *device.Array) (err error) {
		admitted := map[string]*device.Array{}
		for _, key := range keys {
			admitted[key], err = c.admit(arrays[key])
			if err != nil {
				return fmt.Errorf("%q: %w", key, err)
			}
		}
		return arrayfile.SaveArchive(path, path, admitted)
	})
}

// Columns has Load read only these columns of a table, in this order. Each is a heading, or an int that counts from 0.
func Columns(columns ...any) Option {
	columns = slices.Clone(columns)
	return Option{"Columns", "Load", func(o *options) error {
		o.file.Columns = []arrayfile.Column{}
		for _, column := range columns {
			name, _ := column.(string)
			index, isIndex := column.(int)
			if name == "" && (!isIndex || index < 0) {
				return fmt.Errorf("%#v is no heading, and no index from 0", column)
			}
			o.file.Columns = append(o.file.Columns, arrayfile.Column{Name: name, Index: index})
		}
		return nil
	}}
}

// SkipRows has Load pass over so many lines at the start of a table.
func SkipRows(count int) Option {
	return Option{"SkipRows", "Load", func(o *options) error {
		if count < 0 {
			return fmt.Errorf("the count %d is negative", count)
		}
		o.file.SkipRows = count
		return nil
	}}
}

// LeaveOutRows has Load pass over the rows of a table on these lines, which count from 1.
func LeaveOutRows(lines ...int) Option {
	lines = slices.Clone(lines)
	return Option{"LeaveOutRows", "Load", func(o *options) error {
		if len(lines) > 0 && slices.Min(lines) < 1 {
			return fmt.Errorf("lines count from 1, and one is %d", slices.Min(lines))
		}
		o.file.LeaveOut = lines
		return nil
	}}
}

// Delimiter tells Load what stands between the cells of a table.
func Delimiter(delimiter rune) Option {
	return setter("Delimiter", "Load", func(o *options) { o.file.Delimiter = delimiter })
}

// Decimal tells Load the decimal mark of a table, which is '.' or ','.
func Decimal(mark rune) Option {
	return Option{"Decimal", "Load", func(o *options) error {
		if mark != '.' && mark != ',' {
			return fmt.Errorf("the mark is '.' or ',', and not %q", mark)
		}
		o.file.Decimal = mark
		return nil
	}}
}

var answers = map[bool]arrayfile.Answer{true: arrayfile.Yes, false: arrayfile.No}

// Header tells Load whether the first row of a table holds the headings.
func Header(has bool) Option {
	return setter("Header", "Load", func(o *options) { o.file.Header = answers[has] })
}

// Comments tells Load whether the rows of a table that start with # are comments.
func Comments(are bool) Option {
	return setter("Comments", "Load", func(o *options) { o.file.Comments = answers[are] })
}
