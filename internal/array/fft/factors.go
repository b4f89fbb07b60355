package fft

import (
	"slices"
)

// maxPrime is the greatest prime factor that a pass can have. The code for a prime grows with its square.
const maxPrime = 13

// primeFactors lists those of n, the least first. What is left after maxPrime counts as one.
func primeFactors(n int) []int {
	var factors []int
	for prime := 2; prime <= maxPrime; prime++ {
		for ; n%prime == 0; n /= prime {
			factors = append(factors, prime)
		}
	}
	if n > 1 {
		factors = append(factors, n)
	}
	return factors
}

// isSmooth reports whether passes alone can transform a length.
func isSmooth(n int) bool { return n == 1 || slices.Max(primeFactors(n)) <= maxPrime }

// split writes a smooth n as a product of few, similar factors of at most limit, the greatest first.
func split(n, limit int) []int {
	primes := primeFactors(n)
	for count := 1; ; count++ {
		parts := slices.Repeat([]int{1}, count)
		for _, prime := range slices.Backward(primes) {
			parts[slices.Index(parts, slices.Min(parts))] *= prime
		}
		if slices.Max(parts) <= limit {
			slices.Sort(parts)
			slices.Reverse(parts)
			return parts
		}
	}
}

// paddedLength is a length of at least n that is quick to transform. There are only four of them in each octave, so
// that few programs are built, and they waste at most a quarter.
func paddedLength(n int) int {
	for power := 1; ; power *= 2 {
		for _, factor := range []int{4, 5, 6, 7} {
			if factor*power >= n {
				return factor * power
			}
		}
	}
}
