package stdlib

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"

	"github.com/clrepl/clrepl/interp"
)

func digestBuiltins() []interp.Builtin {
	digest := func(name string, create func() hash.Hash, size int) interp.Builtin {
		return fn("("+name+" in:bytes|input-port) -> bytes", "The digest of a byte string, or of all that is left in a port.",
			fmt.Sprintf(`(bytes-length (%s #"abc")) => %d`, name, size),
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				source, sum := args[0], create()
				if source.Kind() == interp.KindBytes {
					source = interp.InputPort("bytes", bytes.NewReader(source.Bytes()))
				}
				_, err := io.Copy(sum, in.Reader(source))
				return interp.Bytes(sum.Sum(nil)), err
			})
	}
	return []interp.Builtin{
		digest("sha1-bytes", sha1.New, sha1.Size), digest("sha224-bytes", sha256.New224, sha256.Size224), digest("sha256-bytes", sha256.New, sha256.Size),
	}
}

const hexSource = `(define (sha1 in) (bytes->hex-string (sha1-bytes in)))`

func hexBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(sha1 in) -> string", "Is sha1-bytes, in hexadecimal.", `(substring (sha1 #"abc") 0 8) => "a9993e36"`),
		fn("(bytes->hex-string b:bytes) -> string", "Two hexadecimal digits for each byte.", `(bytes->hex-string #"az") => "617a"`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				if err := in.Reserve(len(args[0].Bytes()), 2); err != nil {
					return interp.Void, err
				}
				return interp.String(hex.EncodeToString(args[0].Bytes())), nil
			}),
		fn("(hex-string->bytes s:string) -> bytes", "Undoes bytes->hex-string.", `(hex-string->bytes "617A") => #"az"`,
			func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				data, err := hex.DecodeString(args[0].Text())
				if err != nil {
					return interp.Void, interp.ArgumentError("an even number of hexadecimal digits", args[0])
				}
				return interp.Bytes(data), nil
			}),
	}
}
