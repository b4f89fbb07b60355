// Package philox makes random numbers that are pure functions of integers, and the same to the last bit on the host
// and on every device.
//
// The generator is Philox4x32-10, from "Parallel Random Numbers: As Easy as 1, 2, 3" by Salmon, Moraes, Dror and Shaw.
// It has no state: it scrambles a counter of 128 bits under a key of 64 into a [Block] of 128 random bits. So each
// work-item can draw its own numbers from a seed and its indices, in any order.
//
// [Draw] makes a block from a seed and any number of integers, and the block's methods turn it into a number. [Source]
// is the same in OpenCL C, and [Expression] writes a call of it. A released seed must keep its numbers, so neither side
// may change what it computes.
package philox

import "math/bits"

// A Block is 128 random bits.
type Block [4]uint32

// The constants of Philox4x32-10.
const (
	rounds      = 10
	multiplier0 = 0xD2511F53
	multiplier1 = 0xCD9E8D57
	keyStep0    = 0x9E3779B9
	keyStep1    = 0xBB67AE85
)

// absent fills the half of a counter for which there is no integer. It is not 0, so that leaving an integer out gives
// other numbers than passing the first index does.
const absent = 1 << 63

// Draw gives the block for a seed and some integers, in two's complement if they are negative. The seed is the key and
// the first two integers are the counter. Each further pair is a new counter, under half of the last block as its key.
func Draw(seed uint64, integers ...uint64) Block {
	for key := seed; ; {
		counter := [2]uint64{absent, absent}
		taken := copy(counter[:], integers)
		integers = integers[taken:]
		block := scramble(key, counter[0], counter[1])
		if len(integers) == 0 {
			return block
		}
		key = uint64(block[1])<<32 | uint64(block[0])
	}
}

func scramble(key, low, high uint64) Block {
	key0, key1 := uint32(key), uint32(key>>32)
	b := Block{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
	for range rounds {
		high0, low0 := bits.Mul32(multiplier0, b[0])
		high1, low1 := bits.Mul32(multiplier1, b[2])
		b = Block{high1 ^ b[1] ^ key0, low1, high0 ^ b[3] ^ key1, low0}
		key0 += keyStep0
		key1 += keyStep1
	}
	return b
}

// Bits is an integer of 32 random bits.
func (b Block) Bits() uint32 { return b[0] }

// Uniform is a multiple of 2^-24 from 0 up to, but not including, 1.
func (b Block) Uniform() float32 { return float32(b[0]>>8) * 0x1p-24 }
