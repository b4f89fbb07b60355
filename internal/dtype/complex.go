package dtype

// The complex types. Each is laid out as a vector of two lanes, with the real part first.
var (
	Complex64  = complexOf("complex64", Float)
	Complex128 = complexOf("complex128", Double)
)

// complexOf leaves Elem to init, which makes the scalars' types.
func complexOf(name string, part Scalar) *Type {
	return &Type{
		Kind: KindComplex, Name: name, Size: 2 * part.Size(), Align: 2 * part.Size(), Scalar: part, Len: 2,
		leaves: []Leaf{{part, 0}, {part, part.Size()}},
	}
}

// Complex is the type whose two parts are s, if s is float or double.
func (s Scalar) Complex() (*Type, bool) {
	switch s {
	case Float:
		return Complex64, true
	case Double:
		return Complex128, true
	}
	return nil, false
}

// Complex reads a value of a complex or a scalar type.
func (t *Type) Complex(b []byte) complex128 {
	if t.Kind != KindComplex {
		return complex(t.Scalar.Float(b), 0)
	}
	return complex(t.Scalar.Float(b), t.Scalar.Float(b[t.Scalar.Size():]))
}

// PutComplex stores z as a value of the complex type t. Each part is rounded or refused as by [Scalar.PutFloat].
func (t *Type) PutComplex(b []byte, z complex128) error {
	if err := t.Scalar.PutFloat(b, real(z)); err != nil {
		return err
	}
	return t.Scalar.PutFloat(b[t.Scalar.Size():], imag(z))
}

// Text writes a value of a scalar or a complex type for people: 0.1, #t or 1.5-2i.
func (t *Type) Text(b []byte) string {
	switch {
	case t.Kind == KindComplex:
		imaginary := t.Scalar.Text(b[t.Scalar.Size():])
		if imaginary[0] != '-' && imaginary[0] != '+' {
			imaginary = "+" + imaginary
		}
		return t.Scalar.Text(b) + imaginary + "i"
	case t.Scalar != Bool:
		return t.Scalar.Text(b)
	case b[0] != 0:
		return "#t"
	}
	return "#f"
}
