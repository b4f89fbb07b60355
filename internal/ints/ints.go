// Package ints has the arithmetic on sizes and strides that Go's library lacks.
package ints

// CeilDiv is a over b, rounded up. a is not negative, and b is positive.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp is the least multiple of unit that is n or more. n is not negative, and unit is positive.
func RoundUp(n, unit int) int { return CeilDiv(n, unit) * unit }

// Abs is n without its sign.
func Abs(n int) int { return max(n, -n) }
