// Clrepl is a prompt and a script runner for OpenCL devices.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
)

func main() {
	expr := flag.String("e", "", "evaluate and print")
	flag.Parse()
	err := run(*expr, flag.Args())
	if e, ok := errors.AsType[*interp.Error](err); ok {
		if status, exited := e.ExitStatus(); exited {
			os.Exit(status)
		}
		fmt.Fprint(os.Stderr, e.Report())
		os.Exit(1)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(expr string, args []string) (err error) {
	in, err := interp.New(interp.Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, System: true,
		Args: args[min(1, len(args)):], Modules: slices.Concat(stdlib.Modules())})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	if len(args) > 0 {
		return in.RunFile(context.Background(), args[0], "main")
	}
	return in.EvalEach(context.Background(), "-e", 1, expr, func(_ string, result interp.Value) error {
		for _, v := range result.Results() {
			if v != interp.Void {
				if err := in.Print(os.Stdout, v, 0); err != nil {
					return err
				}
				fmt.Println()
			}
		}
		return nil
	})
}
