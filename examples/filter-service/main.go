// Filter-service passes uploaded pictures through a user's script, in a pool of interpreters. It loads the script again
// when that changes, or a library that it requires.
//
//	go run . invert.clscript
//	curl --data-binary @in.png -o out.png http://127.0.0.1:8080/filter
package main

import (
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"time"
)

func main() {
	port := flag.String("port", "8080", "the port on 127.0.0.1")
	limit := flag.Duration("limit", 10*time.Second, "the time that a picture may take")
	workers := flag.Int("workers", 4, "how many pictures may be filtered at once")
	isolate := flag.Bool("isolate", true, "give each worker a driver of its own; if false, they share their built kernels")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: filter-service [-port N] [-limit DURATION] [-workers N] [-isolate=false] FILTER.clscript")
	}
	filters, err := newService(flag.Arg(0), *workers, *isolate, *limit)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", *port))
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("POST a PNG to http://%s/filter", listener.Addr())
	server := &http.Server{Handler: filters.routes(), ReadTimeout: time.Minute}
	log.Fatal(errors.Join(server.Serve(listener), filters.close()))
}
