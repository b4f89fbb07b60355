package jupyter

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

// A bundle has one thing in several forms, by their MIME types. The client shows the richest that it can.
type bundle map[string]string

const (
	plainText = "text/plain"
	htmlText  = "text/html"
	pngImage  = "image/png"
)

type display struct {
	Data      bundle               `json:"data"`
	Metadata  map[string]imageSize `json:"metadata"`
	Transient map[string]string    `json:"transient,omitempty"`
}

type imageSize struct {
	Width int `json:"width"`
}

func newDisplay(data bundle) display { return display{Data: data, Metadata: map[string]imageSize{}} }

func resultDisplay(r repl.Result) display {
	d := newDisplay(bundle{plainText: r.Text})
	if table, isRecord := recordTable(r.Value); isRecord {
		d.Data[htmlText] = tableHTML(table)
	}
	return d
}

// recordTable lays out a hash whose keys are symbols, as info gives.
func recordTable(v interp.Value) (table repl.Table, isRecord bool) {
	const (
		mostRows    = 300  // A device has fewer facts. A larger hash is data, and is cut short as text.
		mostColumns = 2000 // A device's extensions take fewer.
	)
	if v.Kind() != interp.KindHash {
		return table, false
	}
	for key, fact := range v.Entries {
		if key.Kind() != interp.KindSymbol || len(table.Rows) == mostRows {
			return table, false
		}
		table.Rows = append(table.Rows, []string{key.Text(), console.Clip(fact.String(), mostColumns)})
	}
	slices.SortFunc(table.Rows, func(a, b []string) int { return cmp.Compare(a[0], b[0]) })
	return table, len(table.Rows) > 0
}

func tableDisplay(t repl.Table) display {
	text := strings.TrimSuffix(asText(t, withoutColours), "\n")
	return newDisplay(bundle{plainText: text, htmlText: tableHTML(t)})
}

// literal starts an element in which Jupyter does not take dollar signs for mathematics.
const literal = `<div class="tex2jax_ignore mathjax_ignore">`

func tableHTML(t repl.Table) string {
	var out strings.Builder
	row := func(tag string, cells []string) {
		out.WriteString("<tr>")
		for i, cell := range cells {
			align := "left"
			if i < len(t.Columns) && t.Columns[i].Numeric {
				align = "right"
			}
			const element = `<%s style="text-align:%s;white-space:pre-wrap">%s</%[1]s>`
			fmt.Fprintf(&out, element, tag, align, html.EscapeString(cell))
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString(literal)
	if t.Title != "" {
		fmt.Fprintf(&out, "<b>%s</b>", html.EscapeString(t.Title))
	}
	out.WriteString(`<table style="margin-left:0;table-layout:auto">`)
	var names []string
	for _, column := range t.Columns {
		names = append(names, column.Name)
	}
	if strings.Join(names, "") != "" {
		out.WriteString("<thead>")
		row("th", names)
		out.WriteString("</thead>")
	}
	out.WriteString("<tbody>\n")
	for _, cells := range t.Rows {
		row("td", cells)
	}
	out.WriteString("</tbody></table>")
	for _, note := range t.Notes {
		fmt.Fprintf(&out, `<div style="white-space:pre-wrap">%s</div>`, html.EscapeString(note))
	}
	return out.String() + "</div>"
}

func pictureDisplay(p repl.Picture) display {
	d := newDisplay(bundle{plainText: strings.TrimSuffix(p.Text, "\n")})
	if p.PNG != nil {
		d.Data[pngImage] = base64.StdEncoding.EncodeToString(p.PNG)
	}
	if p.PNG != nil && p.Columns > 0 {
		d.Metadata[pngImage] = imageSize{p.Columns * console.CellWidth}
	}
	return d
}

func progressDisplay(p repl.Progress) display {
	if p.Ended {
		return newDisplay(bundle{plainText: ""})
	}
	text, value := p.Label, "" // A bar without a value moves to and fro.
	if p.Done >= 0 {
		text, value = fmt.Sprintf("%.0f%%  %s", 100*p.Done, p.Label), fmt.Sprintf(` value="%.3f"`, p.Done)
	}
	bar := fmt.Sprintf("%s<progress%s></progress> %s</div>", literal, value, html.EscapeString(text))
	return newDisplay(bundle{plainText: text, htmlText: bar})
}
