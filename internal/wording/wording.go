// Package wording has the English that messages share.
package wording

import (
	"fmt"
	"strings"
)

// Count is n and the noun, in the plural if need be.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case noun == "index":
		noun = "indices"
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Ordinal is "1st", "2nd" and so on.
func Ordinal(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		return fmt.Sprint(n, []string{"st", "nd", "rd"}[last-1])
	}
	return fmt.Sprint(n, "th")
}

// Bytes is a size in the largest binary unit that it fills, to four digits: "1 byte", "1.5 KiB", "79.11 GiB".
func Bytes[T int | int64 | uint64](n T) string {
	if n < 1024 {
		return Count(int(n), "byte")
	}
	size := float64(n) / 1024
	units := strings.Fields("KiB MiB GiB TiB PiB EiB")
	for size >= 1024 {
		size /= 1024
		units = units[1:]
	}
	return fmt.Sprintf("%.4g %s", size, units[0])
}
