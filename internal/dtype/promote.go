package dtype

// Promote gives NumPy's type for real or complex numbers of two types: the first type that holds every value of both,
// or else one of doubles.
func Promote(a, b *Type) *Type {
	if a == b {
		return a
	}
	scalar := Double
	for s := Char; s < Double; s++ {
		if s.holds(a.Scalar) && s.holds(b.Scalar) {
			scalar = s
			break
		}
	}
	if a.Kind == KindComplex || b.Kind == KindComplex {
		t, _ := scalar.Complex() // it holds a float
		return t
	}
	return scalar.Type()
}

// holds reports whether every value of narrow is one of s.
func (s Scalar) holds(narrow Scalar) bool {
	if narrow.IsFloat() && !s.IsFloat() || s.IsUnsigned() && !narrow.IsUnsigned() {
		return false
	}
	return s == narrow || narrow == Bool || s.Size() > narrow.Size()
}
