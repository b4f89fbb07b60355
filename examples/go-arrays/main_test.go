package main

import "testing"

// The program checks its own result, and ends the process if that is wrong.
func TestProgram(*testing.T) { main() }
