// Gen writes the tables of package symbols into the current folder.
package main

import (
	"log"
	"os"
	"strings"
)

// Left out of the standard library are the packages that are all generic, tools for Go itself (debug, go,
// testing), those that change a program by being linked (expvar, net/http/pprof, plugin, time/tzdata), those
// that differ between systems (log/syslog, os/user, syscall), and the deprecated and frozen ones.
const standard = `bufio bytes container/heap container/list context encoding encoding/binary encoding/csv encoding/json errors
	flag fmt image image/color image/png io io/fs log math math/big math/bits math/cmplx math/rand math/rand/v2 os os/exec os/signal
	path path/filepath reflect regexp runtime sort strconv strings sync sync/atomic time unicode unicode/utf8`

var tables = map[string][]string{
	"standard": strings.Fields(standard),
	"binding":  {"github.com/clrepl/clrepl/bindings/opencl"},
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
