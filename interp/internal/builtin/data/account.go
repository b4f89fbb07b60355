package data

import (
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

const (
	valueSize = int(unsafe.Sizeof(value.Value{}))
	pairSize  = int(unsafe.Sizeof(value.Pair{}))
)

// grown accounts for one more item of size bytes in something that now has count, where the end is not known.
func grown(m *vm.Machine, count, size int) error {
	if count&(count-1) == 0 {
		return m.Reserve(2*count, size)
	}
	return m.Spend(1)
}

// extend adds v to a list whose end is not known.
func extend(m *vm.Machine, b *value.ListBuilder, v value.Value) error {
	b.Add(v)
	return grown(m, b.Len(), pairSize)
}

// listOf makes a list of items, and accounts for it.
func listOf(m *vm.Machine, items []value.Value) (value.Value, error) {
	if err := m.Reserve(len(items), pairSize); err != nil {
		return value.Void, err
	}
	return value.List(items...), nil
}

// buildList makes the list of item(0), item(1) and so on.
func buildList(m *vm.Machine, length int, item func(i int) (value.Value, error)) (value.Value, error) {
	if err := m.Reserve(length, pairSize); err != nil {
		return value.Void, err
	}
	b := value.ListBuilder{Expected: length}
	for i := range length {
		v, err := item(i)
		if err == nil {
			err = m.Spend(1)
		}
		if err != nil {
			return value.Void, err
		}
		b.Add(v)
	}
	return b.Finish(value.Null), nil
}
