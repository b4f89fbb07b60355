// Statements, constants, the order of evaluation and panics. It must print the same interpreted and compiled.
package main

import (
	"fmt"
	"math"
	"runtime"
	"sync"
)

var (
	doubled = twice()
	seed    = 5
	table   [3]int
)

func twice() int { return 2 * seed }

func constants() {
	const huge = 1 << 100
	var ratio float64 = 7 / 2
	var small uint8 = 200
	shift := 9
	negative := math.Copysign(0, -1)
	fmt.Println(doubled, ratio, huge>>98, small+100, small<<shift, 1<<shift, float32(0.1), 'a'+1, *new(3), func(x float64) float64 { return 1 / x }(negative))
}

func commaOK() {
	counts, c := map[string]int{}, make(chan int, 1)
	c <- 4
	close(c)
	for _, x := range []any{"a", "a", 1, "b"} {
		word, isWord := x.(string)
		n, _ := counts[word]
		counts[word] = n + 1
		received, open := <-c
		fmt.Println(word, isWord, n, received, open)
	}
}

func switches() {
	for i := range uint8(4) {
		switch {
		default:
			fmt.Print("d")
			fallthrough
		case i == 1, i == 2:
			fmt.Print("y")
		case i >= 2:
			continue
		}
		fmt.Print(i)
	}
	for i, r := range "aé\xffz" {
		fmt.Print(" ", i, ":", r)
	}
	fmt.Println()
}

func count(items ...any) int { return len(items) }

func order() {
	row, i := []any{1, 2}, 0
	i, table[i] = 1, 7
	element := &table[i]
	*element++
	var grown []int
	grow := func() int { grown = append(grown, 0); return len(grown) }
	grown = append(grown, grow(), grow())
	for i, x := range table {
		table[2] = 9
		fmt.Print(i, x, " ")
	}
	var pointers []*int
	for j := 0; j < 2; j++ {
		pointers = append(pointers, &j)
	}
	fmt.Println(count(row), count(row...), count(), count(nil), table, grown, *pointers[0], *pointers[1])
}

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		defer fmt.Print("|")
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func search() (found int) {
outer:
	for i := range upTo(9) {
		defer fmt.Print("d", i)
		for j := range upTo(9) {
			if j > i {
				continue outer
			} else if i*j == 4 {
				return 10*i + j
			}
		}
	}
	return -1
}

func attempt(f func()) {
	handle := func() {
		caught := recover()
		_, isRuntime := caught.(runtime.Error)
		fmt.Println(isRuntime, caught)
	}
	defer handle()
	defer func() { func() { recover() }() }() // which is too deep to recover
	f()
}

func panics() {
	var p *struct{ n int }
	var m map[int]int
	var f func()
	s, i := []int{1}, -1
	attempt(func() { _ = s[i+3] })
	attempt(func() { _ = s[:i+3] })
	attempt(func() { _ = &p.n })
	attempt(func() { m[0]++ })
	attempt(func() { defer f() })
	attempt(func() { _ = 1 << i })
	attempt(func() { _ = any(i).(string) })
	attempt(func() { _ = any(s) == any(s) })
	attempt(func() { _ = [2]int(s) })
	attempt(func() { _ = make([]int, i) })
	attempt(func() { defer panic("second"); panic("first") })
	attempt(func() {
		for range func(yield func() bool) { yield(); yield() } {
			break
		}
	})
}

// selecting has several goroutines in one select, each with its own channels.
func selecting() {
	var group sync.WaitGroup
	totals := make([]int, 4)
	for id := range totals {
		in, out := make(chan int, 1), make(chan any, 1)
		group.Go(func() {
			for n := range 50 {
				in <- n
				select {
				case got, ok := <-in:
					if ok {
						totals[id] += got * id
					}
				case <-out:
				}
			}
		})
	}
	group.Wait()
	fmt.Println(totals)
}

func main() {
	constants()
	commaOK()
	switches()
	order()
	fmt.Println(search())
	panics()
	selecting()
	println("to standard error", 1.5, true)
}
