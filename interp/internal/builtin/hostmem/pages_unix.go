//go:build unix

package hostmem

import "syscall"

func mapPages(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func unmapPages(pages []byte) {
	_ = syscall.Munmap(pages) // it fails only for a slice that Mmap did not give
}
