// Filter-service passes uploaded pictures through a user's script, which it loads again when that changes.
//
//	go run . invert.clscript
//	curl --data-binary @in.png -o out.png http://127.0.0.1:8080/filter
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"time"
)

func main() {
	port := flag.String("port", "8080", "the port on 127.0.0.1")
	limit := flag.Duration("limit", 10*time.Second, "the time that a picture may take")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: filter-service [-port N] [-limit DURATION] FILTER.clscript")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", *port))
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("POST a PNG to http://%s/filter", listener.Addr())
	server := &http.Server{Handler: newService(flag.Arg(0), *limit).routes(), ReadTimeout: time.Minute}
	log.Fatal(server.Serve(listener))
}
