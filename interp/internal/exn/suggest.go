package exn

import (
	"iter"
	"strings"
)

// Nearest is the candidate that name is most likely a slip for, or "" if none is near.
func Nearest(name string, candidates iter.Seq[string]) string {
	const longest = 200
	if len(name) > longest {
		return ""
	}
	best, bestDistance := "", min(len(name)/3, 3)+1
	for candidate := range candidates {
		if candidate == name || len(candidate) > len(name)+bestDistance || len(name) > len(candidate)+bestDistance {
			continue
		}
		d := distance(fold(name), fold(candidate))
		if d < bestDistance || d == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, d
		}
	}
	return best
}

func fold(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "-")) }

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b string) int {
	rows := make([]int, 3*(len(b)+1))
	older, old, row := rows[:len(b)+1], rows[len(b)+1:2*(len(b)+1)], rows[2*(len(b)+1):]
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, old, row = old, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := old[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, old[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
