package exn

import "fmt"

// Ordinal is "1st", "2nd" and so on.
func Ordinal(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		return fmt.Sprint(n, []string{"st", "nd", "rd"}[last-1])
	}
	return fmt.Sprint(n, "th")
}

// Count is n and the noun, in the plural if need be.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
