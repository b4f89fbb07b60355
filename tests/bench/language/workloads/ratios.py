from fractions import Fraction
total, scale = Fraction(0), Fraction(2, 3)
for i in range(1000000):
    total += scale * Fraction(i % 7, 1 + i % 12)
print(total.numerator, total.denominator)
