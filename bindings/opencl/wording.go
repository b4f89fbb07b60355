package opencl

import (
	"fmt"
	"strconv"
	"strings"
)

func byteSize(n int) string {
	if n < 1024 {
		return plural(n, "byte")
	}
	size, unit := float64(n)/1024, 0
	for ; size >= 1024; size /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.4g %ciB", size, "KMGTPE"[unit])
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func sizeText[T int | uint64](sizes []T) string {
	parts := make([]string, len(sizes))
	for i, n := range sizes {
		parts[i] = strconv.Itoa(int(n))
	}
	return strings.Join(parts, "x")
}
