// Package wording has the English that the libraries' messages share.
package wording

import "fmt"

// Count is n and the noun, in the plural if need be.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case noun == "index":
		noun = "indices"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
