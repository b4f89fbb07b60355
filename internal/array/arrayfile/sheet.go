package arrayfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/text"
)

// maxSampleRows is how many rows show a file's delimiter and width.
const maxSampleRows = 100

// sheet is text that splits into rows of cells.
type sheet struct {
	text         string
	firstLine    int // the number of the text's first line in the file
	delimiter    rune
	guessedComma bool // whether the delimiter is a comma that neither the user nor the file asked for
	usualWidth   int  // of the rows that hold numbers
	labelled     bool // whether some of those rows start with text
	guessed      bool // whether neither the user nor the file named the delimiter
	sampling     bool // whether the layout is still being worked out
	leaveOut     []int
	comments     Answer
}

type row struct {
	line    int
	cells   []string // trimmed, without the empty ones at the end
	written int      // the number of cells with those
}

func newSheet(file []byte, ext string, opts Options) (sheet, error) {
	// Some writers pad a file with zeros, also after DOS's end-of-file mark.
	content := strings.TrimRight(text.Decode(file), "\x1a\x00")
	if strings.Contains(content, "\x00") {
		return sheet{}, errors.New("this is not a text file")
	}
	s := sheet{text: content, firstLine: 1, delimiter: opts.Delimiter, leaveOut: opts.LeaveOut, comments: opts.Comments}
	skip := opts.SkipRows
	// Excel's way for a file to name its delimiter.
	first, _, _ := strings.Cut(content, "\n")
	if named, ok := strings.CutPrefix(strings.Trim(first, `"`), "sep="); ok && named != "" {
		if skip = max(skip, 1); s.delimiter == 0 {
			s.delimiter, _ = utf8.DecodeRuneInString(named)
		}
	}
	for ; s.firstLine <= skip && s.text != ""; s.firstLine++ {
		_, s.text, _ = strings.Cut(s.text, "\n")
	}
	if s.delimiter == 0 {
		s.delimiter = s.guessDelimiter(ext, opts.Decimal)
		s.guessed = true
		s.guessedComma = s.delimiter == ',' && opts.Decimal == 0
	}
	_, s.usualWidth = s.sample()
	s.labelled = s.hasLabels()
	return s, nil
}

// hasLabels reports whether the first column may be text.
func (s sheet) hasLabels() bool {
	s.sampling = true
	for row, err := range s.rows() {
		if err != nil || row.line > s.firstLine+maxSampleRows {
			break
		}
		if len(row.cells) == s.usualWidth && !looksLikeData(row.cells[0]) && slices.ContainsFunc(row.cells, isNumber) {
			return true
		}
	}
	return s.usualWidth == 0
}

// guessDelimiter takes the one that makes numbers of the largest share of cells. A semicolon or a tab between
// numbers outranks a comma, which may be a decimal mark.
func (s sheet) guessDelimiter(ext string, decimal rune) rune {
	candidates := []rune{'\t', ';', ',', '|', ' '}
	// With one column there is nothing to go by, but a comma in it must not split the cell.
	best := ','
	if ext == ".tsv" || decimal == ',' {
		best = '\t'
	}
	s.delimiter = best
	bestShare, width := s.sample()
	bestRank := len(candidates)
	if width > 1 || ext == ".tsv" {
		bestRank = slices.Index(candidates, best)
	}
	for rank, candidate := range candidates {
		s.delimiter = candidate
		share, width := s.sample()
		// A space or a comma that leaves the same numbers either way is part of them, as in 1 234,5.
		partOfNumbers := candidate == ' ' || candidate == ',' && decimal == ','
		if width > 1 && (share > bestShare || share == bestShare && rank < bestRank && !partOfNumbers) {
			best, bestShare, bestRank = candidate, share, rank
		}
	}
	return best
}

// sample looks at the first rows that may be data. It gives the share of their text that is in numbers, and their
// commonest width.
func (s sheet) sample() (share float64, width int) {
	s.sampling = true
	widths := map[int]int{}
	seen, numeric := 0, 0
	digits := func(cell string) int {
		n := 0
		for _, c := range []byte(cell) {
			if '0' <= c && c <= '9' {
				n++
			}
		}
		return n
	}
	all := 0
	for row, err := range s.rows() {
		if seen++; err != nil || seen > maxSampleRows {
			break
		}
		for _, cell := range row.cells {
			all += digits(cell)
			if possible, _ := numberMarks(cell); possible != 0 {
				numeric += digits(cell)
			}
		}
		if n := len(row.cells); slices.ContainsFunc(row.cells, looksLikeData) {
			if widths[n]++; widths[n] >= widths[width] {
				width = n
			}
		}
	}
	return float64(numeric) / float64(max(all, 1)), width
}

// rows gives those that are neither blank nor comments. A row is valid until the next.
func (s sheet) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		reader := csv.NewReader(strings.NewReader(s.text))
		reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = s.delimiter, -1, true
		reader.TrimLeadingSpace = s.delimiter != '\t'
		reader.LazyQuotes = true // as in the heading 5" disk; a quote that swallows numbers leaves a cell that is none
		atTop := true
		for {
			start := reader.InputOffset()
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(row{}, fmt.Errorf("the delimiter %q: %w", s.delimiter, err))
				return
			}
			line, _ := reader.FieldPos(0)
			r := row{line: line + s.firstLine - 1, written: len(cells)}
			for i, cell := range cells {
				if cells[i] = trimCell(cell); cells[i] != "" {
					r.cells = cells[:i+1]
				}
			}
			// In a table of one column, writers quote an empty cell to tell it from a blank line.
			if s.usualWidth == 1 && len(cells) == 1 && strings.HasSuffix(s.text[:reader.InputOffset()], "\"\"\n") {
				r.cells = cells
			}
			if len(r.cells) == 0 {
				continue
			}
			written := strings.TrimSpace(s.text[start:reader.InputOffset()])
			isComment, err := s.isComment(r, written, atTop)
			if err == nil {
				err = s.checkQuotes(r, written)
			}
			if err != nil && !s.sampling {
				yield(row{}, err)
				return
			}
			if isComment || slices.Contains(s.leaveOut, r.line) {
				continue
			}
			atTop = false
			if !yield(r, nil) {
				return
			}
		}
	}
}

// checkQuotes refuses a row in which a stray quote has swallowed the rows below.
func (s sheet) checkQuotes(r row, written string) error {
	if !strings.Contains(written, "\n") {
		return nil
	}
	strict := csv.NewReader(strings.NewReader(written))
	strict.Comma, strict.TrimLeadingSpace = s.delimiter, s.delimiter != '\t'
	if _, err := strict.Read(); err != nil {
		return fmt.Errorf("row %d has a quote that is not closed, and takes in the rows below it", r.line)
	}
	return nil
}

// isComment tells "# note" from data that starts with #, such as a colour or a spreadsheet's #N/A. A row that may be
// either is an error. written is the row's text, and atTop is whether only comments have come before it.
func (s sheet) isComment(r row, written string, atTop bool) (bool, error) {
	switch {
	case !strings.HasPrefix(written, "#"), s.comments == No:
		return false, nil
	case s.comments == Yes, slices.Contains(s.leaveOut, r.line):
		return true, nil
	case isMissing(r.cells[0]):
		return false, nil
	}
	hasNumbers := slices.ContainsFunc(r.cells[1:], looksLikeData)
	afterMarks := strings.TrimLeft(written, "#")
	isSpaced := afterMarks == "" || afterMarks[0] == ' '
	cannotBeRow := r.written == 1 && s.usualWidth > 1 || s.delimiter == ' ' && len(r.cells) != s.usualWidth
	mayBeLabel := s.labelled && s.delimiter != ' ' && hasNumbers && !atTop
	if cannotBeRow || atTop && !hasNumbers || isSpaced && !mayBeLabel {
		return true, nil
	}
	return true, advice.Errorf("row %d starts with #, and may be a comment or data: %.60q; "+
		"say %s or %s", r.line, written, advice.Comments.With(true), advice.Comments.With(false))
}

func trimCell(cell string) string {
	cell = strings.TrimSpace(cell)
	// A closing quote with space after it is still there.
	if inner, ok := strings.CutSuffix(cell, `"`); ok && isPlain(inner) {
		return inner
	}
	return cell
}

// sheetError matches a spreadsheet's #N/A in the languages that do not end it with a mark, such as #N/D and #NV.
var sheetError = regexp.MustCompile(`^#(\pL/\pL|I\.T\.|NV|YOK|PUUTTUU|SAKNAS)$`)

func isNumber(cell string) bool {
	possible, _ := numberMarks(cell)
	return possible != 0
}

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "na", "n/a", "n.a.", "#n/a", "#nv", "null", "none", "nil", "missing", "true", "false", "-", "--", "–", "—", "?":
		return true
	}
	if strings.HasPrefix(cell, "#") && sheetError.MatchString(cell) {
		return true
	}
	return strings.HasPrefix(cell, "#") && !strings.Contains(cell, " ") && strings.ContainsAny(cell[len(cell)-1:], "!?") ||
		len(cell) > 2 && len(cell) < 20 && strings.Trim(cell, "#") == ""
}

// looksLikeData reports whether cell is a number, a mistyped or decorated one, or a sign for a missing one.
// "3.5 kg" is; "2024 results by month" is not.
func looksLikeData(cell string) bool {
	if possible, _ := numberMarks(cell); possible != 0 || isMissing(cell) {
		return true
	}
	bare := strings.TrimLeft(cell, "+-−.,(<>~$€£¥'\"= ")
	if bare == "" || bare[0] < '0' || bare[0] > '9' {
		return false
	}
	letters := 0
	for _, r := range bare {
		if r >= 'A' {
			letters++
		}
	}
	return letters <= 3 || 2*letters < len(bare)-2
}
