package lab

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/array/arrayfile"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/interp"
)

func fileBuiltins() []interp.Builtin {
	const example = `(save-array (array 'int '((1 2) (3 4))) "a.csv") (array->list (load-array "a.csv" #:type 'int)) => '((1 2) (3 4))`
	return []interp.Builtin{
		{Sig: "(load-array path:path [#:type t:type] [#:columns names] [#:skip-rows rows] " +
			"[#:delimiter d:char|string] [#:decimal mark:char|string] [#:header? header] [#:comments? comments]) -> array",
			Doc: "Reads a .npy, CSV, TSV, PNG or JPEG file into an array on the current device, converting to t if that is given. " +
				"The other options are for tables; columns are picked by name, or by index from 0. " +
				"rows is how many to pass over at the start, or a list of row numbers from 1. header says whether the first row " +
				"holds names, and comments whether rows that start with # are passed over.",
			Example: example, Fn: loadArray},
		{Sig: "(save-array a:array path:path) -> void",
			Doc:     "Writes a as .npy, .csv, .tsv or .png, by the end of the name. If it fails, the old file is left whole.",
			Example: example, Fn: saveArray},
	}
}

func isPath(v interp.Value) bool {
	_, ok := v.Path()
	return ok
}

func loadArray(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	l := labOf(in)
	name, _ := args[0].Path()
	options, err := l.readOptions(args[1:])
	if err != nil {
		return interp.Void, err
	}
	file, session, err := l.openData(name)
	if err != nil {
		return interp.Void, err
	}
	defer file.Close()
	a, err := arrayfile.Load(in.Context(), session, name, file, options)
	if err != nil {
		return interp.Void, inLisp(err)
	}
	return arrayValue(a), nil
}

// openData opens a file of arrays, and the session that they are for.
func (l *lab) openData(name string) (fs.File, *device.Session, error) {
	file, err := l.in.Open(name)
	if err != nil {
		return nil, nil, l.explainAbsence(err, name, l.besideScript(name),
			"the path starts at the current folder, and this file is beside the script; name it with define-runtime-path")
	}
	session, err := l.session()
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, session, nil
}

// explainAbsence adds to the error for a missing file why it was missed: the advice, if it is at the other path.
func (l *lab) explainAbsence(err error, name, other, advice string) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if strings.HasPrefix(name, "~/") {
		return fmt.Errorf("%w\n  only a shell knows ~; use (expand-user-path %q)", err, name)
	}
	file, openErr := l.in.Open(other)
	if openErr != nil {
		return err
	}
	defer file.Close()
	return fmt.Errorf("%w\n  %s", err, advice)
}

func (l *lab) readOptions(args []interp.Value) (options arrayfile.Options, err error) {
	if args[0] != interp.Absent {
		if options.Type, err = l.typeOf(args[0]); err != nil {
			return options, err
		}
	}
	for _, column := range oneOrMany(args[1].Or(interp.Null)) {
		index, isIndex := column.Int64()
		if column.Text() == "" && (!isIndex || index < 0) {
			return options, interp.ArgumentError("a column's name, or its index from 0", column)
		}
		options.Columns = append(options.Columns, arrayfile.Column{Name: column.Text(), Index: int(index)})
	}
	if options.SkipRows, options.LeaveOut, err = skippedRows(args[2]); err != nil {
		return options, err
	}
	options.Header, options.Comments = answerOf(args[5]), answerOf(args[6])
	for i, mark := range []*rune{&options.Delimiter, &options.Decimal} {
		if *mark, err = oneCharacter(args[3+i]); err != nil {
			return options, err
		}
	}
	if options.Decimal != 0 && options.Decimal != '.' && options.Decimal != ',' {
		return options, interp.ArgumentError(`"." or "," for #:decimal`, args[4])
	}
	return options, nil
}

// skippedRows reads #:skip-rows, which is a count or a list of row numbers.
func skippedRows(v interp.Value) (count int, numbers []int, err error) {
	items, isList := v.Or(interp.Null).Items()
	if n, isCount := v.Int64(); isCount && n >= 0 {
		return int(n), nil, nil
	}
	for _, item := range items {
		if n, ok := item.Int64(); ok && n > 0 {
			numbers = append(numbers, int(n))
		}
	}
	if !isList || len(numbers) < len(items) {
		return 0, nil, interp.ArgumentError("a count, or a list of row numbers from 1, for #:skip-rows", v)
	}
	return 0, numbers, nil
}

func answerOf(v interp.Value) arrayfile.Answer {
	switch {
	case v == interp.Absent:
		return arrayfile.Unsaid
	case v.Truthy():
		return arrayfile.Yes
	}
	return arrayfile.No
}

func oneCharacter(v interp.Value) (rune, error) {
	text := v.Text()
	if v.Kind() == interp.KindChar {
		text = strings.NewReplacer(`#\tab`, "\t", `#\space`, " ", `#\`, "").Replace(v.String())
	}
	if v == interp.Absent {
		return 0, nil
	} else if utf8.RuneCountInString(text) != 1 {
		return 0, interp.ArgumentError("one printing character, a space or a tab", v)
	}
	return []rune(text)[0], nil
}

func saveArray(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	if err := in.RequireSystem(); err != nil {
		return interp.Void, err
	}
	name, _ := args[1].Path()
	return interp.Void, inLisp(arrayfile.Save(name, in.Resolve(name), arrayOf(args[0])))
}
