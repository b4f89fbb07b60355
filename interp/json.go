package interp

import (
	"errors"
	"math"
	"math/big"
	"reflect"
	"strconv"

	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// JSON marks Go data, such as json.Unmarshal gives, that scripts are to get as string->jsexpr would give it: nil is
// 'null, keys are symbols, every slice is a list, and a whole number is exact. Decoding into an any gives it back.
type JSON struct{ Data any }

var jsonNull = value.Symbol("null")

func (e *encoder) encodeJSON(data JSON) (value.Value, error) {
	outer := e.asJSON
	e.asJSON = true
	v, err := e.deeper(func() (value.Value, error) { return e.encode(reflect.ValueOf(data.Data)) })
	e.asJSON = outer
	return v, err
}

// jsonScalar converts those values that JSON has in another way than scripts usually do.
func jsonScalar(x reflect.Value) (v value.Value, differs bool) {
	const largestExactFloat = 1 << 53
	switch kind := x.Kind(); {
	case kind == reflect.Invalid, (isNilable(kind) || kind == reflect.Slice || kind == reflect.Map) && x.IsNil():
		return jsonNull, true
	case x.CanFloat() && x.Float() == math.Trunc(x.Float()) && math.Abs(x.Float()) <= largestExactFloat:
		return value.Int(int64(x.Float())), true
	case x.Type().String() == "json.Number": // by name, so as not to link that package
		if n, isWhole := new(big.Int).SetString(x.String(), 10); isWhole {
			return value.BigInt(n), true
		}
		f, err := strconv.ParseFloat(x.String(), 64)
		return value.Float(f), !errors.Is(err, strconv.ErrSyntax) // One that is too large is infinite, as in Racket.
	}
	return value.Void, false
}

// newTable makes the table for a map or a struct.
func (e *encoder) newTable() *table.Table {
	if e.asJSON {
		return table.NewPersistent(table.ByEq)
	}
	return table.NewPersistent(table.ByEqual)
}

// encodeKey converts the key of a map.
func (e *encoder) encodeKey(key reflect.Value) (value.Value, error) {
	v, err := e.encode(key)
	if err == nil && e.asJSON && v.Is(value.KindString) {
		return value.Symbol(v.Text()), nil
	}
	if err == nil && e.asJSON {
		return v, faultf("JSON has only strings for keys")
	}
	return v, err
}
