package stdlib

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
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
