package table

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/value"
)

const bitsPerLevel = 5

// A node is part of a hash array mapped trie, and never changes once it is shared. It is one of three things:
//   - a leaf, with an entry and its hash;
//   - a branch, with a child for each bit of present;
//   - a bucket, whose children are the leaves that share its hash.
//
// The empty trie is nil.
type node struct {
	present, hash uint32
	children      []*node
	entry
}

func (n *node) isLeaf() bool { return n.children == nil }

// place gives the bit of hash in a branch at this shift, and the index of the child for it.
func (n *node) place(hash uint32, shift uint) (bit uint32, index int) {
	bit = 1 << (hash >> shift % (1 << bitsPerLevel))
	return bit, bits.OnesCount32(n.present & (bit - 1))
}

// descend gives the leaf or bucket of hash, or nil.
func (n *node) descend(hash uint32) *node {
	for shift := uint(0); n != nil && n.present != 0; shift += bitsPerLevel {
		bit, i := n.place(hash, shift)
		if n.present&bit == 0 {
			return nil
		}
		n = n.children[i]
	}
	if n == nil || n.hash != hash {
		return nil
	}
	return n
}

func (n *node) find(by Comparison, key value.Value, hash uint32) *node {
	if n = n.descend(hash); n == nil {
		return nil
	}
	if n.isLeaf() {
		if n.key == key || by.same(n.key, key) {
			return n
		}
	} else if i := n.inBucket(by, key); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *node) inBucket(by Comparison, key value.Value) int {
	return slices.IndexFunc(n.children, func(leaf *node) bool { return by.same(leaf.key, key) })
}

// withHash appends the entries whose keys had this hash.
func (n *node) withHash(found []*entry, hash uint32) []*entry {
	if n = n.descend(hash); n == nil {
		return found
	}
	if n.isLeaf() {
		return append(found, &n.entry)
	}
	for _, leaf := range n.children {
		found = append(found, &leaf.entry)
	}
	return found
}

// spliced copies n with the children from start up to end replaced by child, or by none if it is nil.
func (n *node) spliced(present uint32, start, end int, child *node) *node {
	size := len(n.children) - (end - start)
	if child != nil {
		size++
	}
	children := make([]*node, size)
	copy(children, n.children[:start])
	copy(children[size-len(n.children[end:]):], n.children[end:])
	if child != nil {
		children[start] = child
	}
	return &node{present: present, hash: n.hash, children: children}
}

func (n *node) with(by Comparison, leaf *node, shift uint) (changed *node, added bool) {
	switch {
	case n == nil:
		return leaf, true
	case n.present != 0:
		bit, i := n.place(leaf.hash, shift)
		if n.present&bit == 0 {
			return n.spliced(n.present|bit, i, i, leaf), true
		}
		child, added := n.children[i].with(by, leaf, shift+bitsPerLevel)
		return n.spliced(n.present, i, i+1, child), added
	case n.hash != leaf.hash:
		bit, _ := n.place(n.hash, shift)
		return (&node{present: bit, children: []*node{n}}).with(by, leaf, shift)
	case n.isLeaf() && by.same(n.key, leaf.key):
		return leaf, false
	case n.isLeaf():
		return &node{hash: n.hash, children: []*node{n, leaf}}, true
	}
	if i := n.inBucket(by, leaf.key); i >= 0 {
		return n.spliced(0, i, i+1, leaf), false
	}
	return n.spliced(0, len(n.children), len(n.children), leaf), true
}

// fill is with for a trie that shares no node with another, and so can change in place.
func (n *node) fill(by Comparison, leaf *node, shift uint) (changed *node, added bool) {
	if n == nil || n.present == 0 {
		return n.with(by, leaf, shift)
	}
	bit, i := n.place(leaf.hash, shift)
	if n.present&bit == 0 {
		n.present, n.children = n.present|bit, slices.Insert(n.children, i, leaf)
		return n, true
	}
	n.children[i], added = n.children[i].fill(by, leaf, shift+bitsPerLevel)
	return n, added
}

func (n *node) without(by Comparison, key value.Value, hash uint32, shift uint) (changed *node, removed bool) {
	switch {
	case n == nil, n.present == 0 && n.hash != hash:
		return n, false
	case n.isLeaf():
		if by.same(n.key, key) {
			return nil, true
		}
		return n, false
	case n.present == 0:
		i := n.inBucket(by, key)
		if i < 0 {
			return n, false
		}
		changed = n.spliced(0, i, i+1, nil)
	default:
		bit, i := n.place(hash, shift)
		if n.present&bit == 0 {
			return n, false
		}
		child, removed := n.children[i].without(by, key, hash, shift+bitsPerLevel)
		if !removed {
			return n, false
		}
		if changed = n.spliced(n.present, i, i+1, child); child == nil {
			changed.present &^= bit
		}
	}
	// A lone leaf or bucket moves up, so that no branch is ever left empty.
	if len(changed.children) == 1 && changed.children[0].present == 0 {
		return changed.children[0], true
	}
	return changed, true
}
