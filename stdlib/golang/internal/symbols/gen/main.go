// Gen writes the tables of package symbols into the current folder.
package main

import (
	"log"
	"os"
	"strings"
)

// Left out of the standard library are the packages that are all generic, tools for Go itself (debug, go,
// testing), database/sql, which is of no use without a driver, those that change a program by being linked (expvar, net/http/pprof, plugin, time/tzdata), those
// that differ between systems (log/syslog, os/user, syscall), and the deprecated and frozen ones.
const standard = `archive/tar archive/zip bufio bytes
	compress/bzip2 compress/flate compress/gzip compress/lzw compress/zlib container/heap container/list container/ring context
	crypto crypto/aes crypto/cipher crypto/ecdh crypto/ecdsa crypto/ed25519 crypto/elliptic crypto/hmac crypto/md5 crypto/rand
	crypto/rsa crypto/sha1 crypto/sha256 crypto/sha3 crypto/sha512 crypto/subtle crypto/tls crypto/x509 crypto/x509/pkix
	encoding encoding/ascii85 encoding/asn1 encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/gob encoding/hex
	encoding/json encoding/pem encoding/xml errors flag fmt
	hash hash/adler32 hash/crc32 hash/crc64 hash/fnv hash/maphash html html/template
	image image/color image/color/palette image/draw image/gif image/jpeg image/png index/suffixarray io io/fs log log/slog
	math math/big math/bits math/cmplx math/rand math/rand/v2 mime mime/multipart mime/quotedprintable
	net net/http net/http/cookiejar net/http/httputil net/mail net/netip net/textproto net/url
	os os/exec os/signal path path/filepath reflect regexp regexp/syntax runtime runtime/debug runtime/metrics
	sort strconv strings sync sync/atomic text/scanner text/tabwriter text/template time unicode unicode/utf16 unicode/utf8`

var tables = map[string][]string{
	"standard": strings.Fields(standard),
	"binding":  {"github.com/clrepl/clrepl/bindings/opencl", "github.com/clrepl/clrepl/bindings/array"},
}

func fileOf(table string) string { return table + "_table.go" }

func main() {
	for table, paths := range tables {
		text, err := generate(table, paths)
		if err == nil {
			err = os.WriteFile(fileOf(table), text, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
