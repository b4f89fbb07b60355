// Gopherlua runs a Lua file with gopher-lua. It is a module of its own, so that clrepl does not depend on a peer.
package main

import (
	"log"
	"os"

	lua "github.com/yuin/gopher-lua"
)

func main() {
	if err := lua.NewState().DoFile(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
