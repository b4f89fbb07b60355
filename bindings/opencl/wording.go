package opencl

import (
	"strconv"
	"strings"
)

func sizeText[T int | uint64](sizes []T) string {
	parts := make([]string, len(sizes))
	for i, n := range sizes {
		parts[i] = strconv.Itoa(int(n))
	}
	return strings.Join(parts, "x")
}
