package stdlib

import (
	_ "embed"
	"math"
	"math/big"

	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/math-base.rkt
var mathBaseSource string

func mathBaseBuiltins() []interp.Builtin {
	private := func(name string, f func(float64) float64) interp.Builtin {
		return pure("(%"+name+" x:real)", "", "",
			func(args []interp.Value) interp.Value { return interp.Float(f(args[0].Float())) })
	}
	return []interp.Builtin{
		lisp("phi.0", "The golden ratio.", "phi.0 => 1.618033988749895"),
		lisp("euler.0", "The base of the natural logarithm.", "euler.0 => 2.718281828459045"),
		lisp("gamma.0", "The Euler-Mascheroni constant.", "gamma.0 => 0.5772156649015329"),
		lisp("catalan.0", "Catalan's constant.", "catalan.0 => 0.915965594177219"),
		lisp("(float-complex? v) -> boolean", "Tells whether v is an inexact number that is not real.",
			"(float-complex? 1.0+2.0i) => #t"),
		lisp("(number->float-complex z) -> number", "Gives z as a complex number of two floats.",
			"(number->float-complex 1) => 1.0+0.0i"),
		lisp("(asinh z) -> number", "The inverse of sinh.", "(asinh 0.0) => 0.0"),
		lisp("(acosh z) -> number", "The inverse of cosh.", "(acosh 1.0) => 0.0"),
		lisp("(atanh z) -> number", "The inverse of tanh.", "(atanh 1.0) => +inf.0"),
		lisp("(power-of-two? x) -> boolean", "Tells whether x is 2 to an integer power.", "(power-of-two? 1/8) => #t"),
		lisp("(sum numbers) -> real", "Adds a list of real numbers, and rounds its floats only once.",
			"(sum '(1e100 1.0 -1e100)) => 1.0"),
		lisp("(random-natural limit) -> integer", "A random integer from 0 below limit, which may be of any size.",
			"(random-natural 1) => 0"),
		lisp("(random-integer from to) -> integer", "A random integer from one bound up to the other.",
			"(random-integer 5 6) => 5"),
		lisp("(random-bits n) -> integer", "A random integer of n bits.", "(require math/base) (random-bits 0) => 0"),
		lisp("(absolute-error x reference) -> real", "The distance of x from reference.",
			"(absolute-error 1.5 1) => 0.5"),
		lisp("(relative-error x reference) -> real", "That distance as a share of reference.",
			"(relative-error 3 2) => 1/2"),
		private("asinh", math.Asinh), private("acosh", math.Acosh), private("atanh", math.Atanh),
		pure("(%float-sum floats:list)", "", "", floatSum),
	}
}

// floatSum adds floats exactly, and rounds the total.
func floatSum(args []interp.Value) interp.Value {
	// This many bits span all floats, from the least digit of the smallest to the carries beyond the largest.
	const exactBits = 1074 + 1024 + 64
	floats, _ := args[0].Items()
	total, spare, term := new(big.Float).SetPrec(exactBits), new(big.Float).SetPrec(exactBits), new(big.Float)
	notFinite := 0.0
	for _, v := range floats {
		if x := v.Float(); math.IsInf(x, 0) || math.IsNaN(x) {
			notFinite += x
		} else {
			total, spare = spare.Add(total, term.SetFloat64(x)), total
		}
	}
	if notFinite != 0 {
		return interp.Float(notFinite)
	}
	rounded, _ := total.Float64()
	return interp.Float(rounded)
}

//go:embed lisp/statistics.rkt
var statisticsSource string

func statisticsBuiltins() []interp.Builtin {
	const (
		biased  = " [weights] [#:bias bias=#f]) -> real"
		running = "(define s (update-statistics* empty-statistics '(1 3))) "
		bin     = "(define b (car (bin-samples '(0 5) <= '(1 2)))) "
	)
	all := []interp.Builtin{
		lisp("(mean samples [weights]) -> real", "The average of a sequence.", "(mean '(1 2 4)) => 7/3"),
		lisp("(covariance xs ys"+biased, "The mean product of the distances from the means.",
			"(covariance '(1 3) '(2 6)) => 2"),
		lisp("(covariance/means x-mean y-mean xs ys"+biased, "Is covariance around known means.",
			"(covariance/means 0 0 '(1 3) '(2 6)) => 10"),
		lisp("(correlation xs ys"+biased, "Pearson's coefficient.", "(correlation '(1 3) '(6 2)) => -1"),
		lisp("(correlation/means x-mean y-mean xs ys"+biased, "Is correlation around known means.",
			"(correlation/means 2 4 '(1 3) '(2 6)) => 1"),
		lisp("(quantile p less? samples [weights])",
			"The first sample in order by which a share p of the weight is reached.",
			"(quantile 3/4 < '(4 1 3 2)) => 3"),
		lisp("(median less? samples [weights])", "The quantile at 1/2, which is always one of the samples.",
			"(median < '(4 1 3 2)) => 2"),
		lisp("(absdev samples [weights]) -> real", "The mean distance from the median.", "(absdev '(1 2 6)) => 5/3"),
		lisp("(absdev/median median samples [weights]) -> real", "The mean distance from a known median.",
			"(absdev/median 0 '(-1 3)) => 2"),
		lisp("(sort-samples less? samples [weights])",
			"Lists the samples in order, and their weights as a second value.",
			"(sort-samples < #(2 1)) => '(1 2)"),
		lisp("(samples->hash samples [weights]) -> hash", "The total weight of each sample.",
			"(hash-ref (samples->hash '(a b a)) 'a) => 2"),
		lisp("(count-samples samples [weights])", "The distinct samples and their total weights, as values.",
			bothValues("(count-samples '(a b a))")+" => '((a b) (2 1))"),
		lisp("(bin-samples bounds at-most? samples [weights]) -> list",
			"Sorts samples into bins, each of which includes its upper bound.",
			"(map sample-bin-values (bin-samples '(0 2 4) <= '(1 2 3))) => '((1 2) (3))"),
		lisp("(sample-bin min max values weights) -> sample-bin", "The struct of a bin.",
			"(sample-bin-max (sample-bin 0 1 '() #f)) => 1"),
		lisp("(sample-bin? v) -> boolean", "Tells whether v is a bin.", "(sample-bin? 1) => #f"),
		lisp("(sample-bin-min b)", "The lower bound.", bin+"(sample-bin-min b) => 0"),
		lisp("(sample-bin-max b)", "The upper bound.", bin+"(sample-bin-max b) => 5"),
		lisp("(sample-bin-values b) -> list", "The samples in the bin.", bin+"(sample-bin-values b) => '(1 2)"),
		lisp("(sample-bin-weights b)", "Their weights, or #f.", bin+"(sample-bin-weights b) => #f"),
		lisp("(sample-bin-total b) -> real", "Their total weight.", bin+"(sample-bin-total b) => 2"),
		lisp("(mc-variance samples [weights]) -> real", "The variance of the mean as a Monte Carlo estimate.",
			"(mc-variance '(1 3)) => 1/2"),
		lisp("(mc-stddev samples [weights]) -> real", "The square root of mc-variance.",
			"(mc-stddev '(1 3 1 3)) => 1/2"),
		lisp("(mc-probability holds? samples [weights]) -> real", "The share of the samples that pass holds?.",
			"(mc-probability odd? '(1 2)) => 1/2"),
		lisp("(indicator holds?) -> procedure", "A procedure that gives 1 where holds? is true, and else 0.",
			"((indicator odd?) 3) => 1"),
		lisp("empty-statistics", "The running statistics of no samples.", "(statistics-count empty-statistics) => 0.0"),
		lisp("(statistics? v) -> boolean", "Tells whether v is running statistics.",
			"(statistics? empty-statistics) => #t"),
		lisp("(update-statistics s sample [weight]) -> statistics", "Gives s with one more sample.",
			"(statistics-mean (update-statistics empty-statistics 2)) => 2.0"),
		lisp("(update-statistics* s samples [weights]) -> statistics", "Gives s with more samples.",
			running+"(statistics-count s) => 2.0"),
	}
	for _, f := range [][3]string{
		{"min", "least sample", "1.0"}, {"max", "greatest sample", "3.0"},
		{"range", "distance between the extremes", "2.0"},
		{"count", "total weight", "2.0"}, {"mean", "mean", "2.0"},
	} {
		all = append(all,
			lisp("(statistics-"+f[0]+" s) -> flonum", "The "+f[1]+" so far.",
				running+"(statistics-"+f[0]+" s) => "+f[2]))
	}
	for _, m := range []struct{ name, what, exact, running string }{
		{"variance", "variance", "1", "1.0"}, {"stddev", "standard deviation", "1", "1.0"},
		{"skewness", "skewness", "0.0", "0.0"},
		{"kurtosis", "kurtosis, which is 3 for a normal distribution,", "1", "1.0"},
	} {
		all = append(all,
			lisp("("+m.name+" samples"+biased,
				"The "+m.what+" of the samples. With #:bias #t it estimates that of their population.",
				"("+m.name+" '(1 3)) => "+m.exact),
			lisp("("+m.name+"/mean mean samples"+biased, "Is "+m.name+" around a known mean.",
				"("+m.name+"/mean 2 '(1 3)) => "+m.exact),
			lisp("(statistics-"+m.name+" s [#:bias bias=#f]) -> flonum", "The "+m.what+" so far.",
				running+"(statistics-"+m.name+" s) => "+m.running))
	}
	return all
}

//go:embed lisp/number-theory.rkt
var numberTheorySource string

func numberTheoryBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(divides? d n) -> boolean", "Tells whether n is a multiple of d, which is not 0.",
			"(divides? 3 12) => #t"),
		lisp("(coprime? n ...+) -> boolean", "Tells whether the greatest common divisor is 1.",
			"(coprime? 6 10 15) => #t"),
		lisp("(pairwise-coprime? n ...+) -> boolean", "Tells whether each two are coprime.",
			"(pairwise-coprime? 6 10 15) => #f"),
		lisp("(bezout n ...+) -> list", "Factors with which the integers add up to their greatest common divisor.",
			"(bezout 6 15) => '(-2 1)"),
		lisp("(modular-inverse a modulus) -> integer", "The number whose product with a leaves 1.",
			"(modular-inverse 3 7) => 5"),
		lisp("(modular-expt base power modulus) -> integer",
			"Is (modulo (expt base power) modulus), for any size of power.",
			"(modular-expt 2 (expt 10 20) 7) => 2"),
		lisp("(solve-chinese remainders moduli) -> integer", "The least natural that leaves those remainders.",
			"(solve-chinese '(2 3) '(3 5)) => 8"),
		lisp("(prime? n) -> boolean",
			"Tells whether n or its negation is a prime. Beyond 64 bits the test is probabilistic.",
			"(prime? 97) => #t"),
		lisp("(odd-prime? n) -> boolean", "Tells whether n is a prime and odd.", "(odd-prime? 2) => #f"),
		lisp("(next-prime n) -> integer", "The least prime above n.", "(next-prime 7) => 11"),
		lisp("(prev-prime n) -> integer", "The greatest prime below n.", "(prev-prime 7) => 5"),
		lisp("(next-primes n count) -> list", "So many primes above n.", "(next-primes 7 2) => '(11 13)"),
		lisp("(prev-primes n count) -> list", "So many primes below n.", "(prev-primes 7 2) => '(5 3)"),
		lisp("(nth-prime index) -> integer", "The prime at an index from 0.", "(nth-prime 4) => 11"),
		lisp("(random-prime limit) -> integer", "A random prime below limit.", "(random-prime 3) => 2"),
		lisp("(factorize n) -> list", "The primes in n, each with its exponent.",
			"(factorize 600) => '((2 3) (3 1) (5 2))"),
		lisp("(defactorize factors) -> integer", "The inverse of factorize.", "(defactorize '((2 3) (3 1))) => 24"),
		lisp("(prime-divisors n) -> list", "The primes in n.", "(prime-divisors 600) => '(2 3 5)"),
		lisp("(prime-exponents n) -> list", "The exponents of the primes in n.", "(prime-exponents 600) => '(3 1 2)"),
		lisp("(prime-omega n) -> integer", "Counts the distinct primes in n.", "(prime-omega 600) => 3"),
		lisp("(divisors n) -> list", "The positive divisors, in order.", "(divisors 12) => '(1 2 3 4 6 12)"),
		lisp("(divisor-sum n [power=1]) -> integer", "Adds the powers of the divisors.", "(divisor-sum 6) => 12"),
		lisp("(totient n) -> integer", "Counts the integers from 1 to n that are coprime with n.", "(totient 12) => 4"),
		lisp("(moebius-mu n) -> integer", "0 if a square divides n, and else -1 to the number of its primes.",
			"(moebius-mu 30) => -1"),
		lisp("(integer-root n degree) -> integer", "The root of n, rounded down.", "(integer-root 30 3) => 3"),
		lisp("(integer-root/remainder n degree)", "That root and what its power lacks of n, as values.",
			bothValues("(integer-root/remainder 30 3)")+" => '(3 3)"),
		lisp("(perfect-square n)", "The square root of n if that is an integer, or #f.", "(perfect-square 49) => 7"),
		lisp("(perfect-power n)", "The base and the greatest exponent above 1 that give n, or #f.",
			"(perfect-power 64) => '(2 6)"),
		lisp("(perfect-power? n) -> boolean", "Tells whether n has a perfect-power.", "(perfect-power? 12) => #f"),
		lisp("(prime-power n)", "The prime and the exponent that give n, or #f.", "(prime-power 27) => '(3 3)"),
		lisp("(prime-power? n) -> boolean", "Tells whether n is a power of one prime.", "(prime-power? 36) => #f"),
		lisp("(max-dividing-power p n) -> integer", "How many times p divides n.", "(max-dividing-power 2 48) => 4"),
		lisp("(factorial n) -> integer", "The product of 1 to n.", "(factorial 5) => 120"),
		lisp("(binomial n k) -> integer", "The number of ways to choose k of n.", "(binomial 5 2) => 10"),
		lisp("(permutations n k) -> integer", "The number of ways to choose k of n in order.",
			"(require math/number-theory) (permutations 5 2) => 20"),
		lisp("(multinomial n sizes) -> integer", "The number of ways to deal n into groups of those sizes.",
			"(multinomial 4 '(2 1 1)) => 12"),
		lisp("(fibonacci n) -> integer", "The Fibonacci number at an index from 0.", "(fibonacci 10) => 55"),
		fn("(%prime? n:natural)", "", "", isPrime),
	}
}

// maxPrimeBits keeps one test, which cannot be interrupted, to about a second.
const maxPrimeBits = 8192

func isPrime(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	var n *big.Int
	if err := args[0].Decode(&n); err != nil {
		return interp.Void, err
	}
	if n.BitLen() > maxPrimeBits {
		return interp.Void,
			interp.ContractErrorf("the number has %d bits, and the limit is %d", n.BitLen(), maxPrimeBits)
	}
	// This is the Baillie-PSW test, which is exact for 64 bits and has no known failure beyond.
	return interp.Bool(n.ProbablyPrime(0)), in.Spend(n.BitLen())
}

// bothValues is an example's code that lists the two values of call.
func bothValues(call string) string { return "(call-with-values (λ () " + call + ") list)" }
