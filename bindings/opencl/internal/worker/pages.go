//go:build unix

package worker

import (
	"errors"
	"slices"
)

// pages is a mirror in the arena. It is made of whole pages, and each byte has the place in its page that it has in
// the host's. So where a loan overlaps earlier ones in part, it can share their pages and add its own. Those need not
// lie in order in the arena, and the worker then maps them once more, side by side, for the driver to see one block.
type pages struct {
	worker   *Driver
	start    uintptr // the host's address of the first page
	pieces   []piece // in order, with no gaps
	address  uint64  // the worker's address of the first page
	stitched bool
}

// A piece is the part of a block that mirrors the host's pages from start up to end.
type piece struct {
	*block
	start, end uintptr
}

func (p piece) arenaOffset() int { return p.offset + int(p.start-p.host) }

// pagesAround returns the addresses between which the pages of host lie.
func pagesAround(host []byte) (start, end uintptr) {
	mask := uintptr(pageSize - 1)
	return addressOf(host) &^ mask, (addressOf(host) + uintptr(len(host)) + mask) &^ mask
}

// privatePages makes a mirror that no other loan will share.
func (d *Driver) privatePages(host []byte) (*pages, error) {
	start, end := pagesAround(host)
	p := &pages{worker: d, start: start}
	if err := p.addNew(start, end); err != nil {
		return nil, err
	}
	return p, p.place()
}

// sharedPages makes a mirror of the pages that are mirrored already, and new ones for the rest.
func (d *Driver) sharedPages(host []byte) (*pages, error) {
	start, end := pagesAround(host)
	p := &pages{worker: d, start: start}
	for at := start; at < end; at = p.pieces[len(p.pieces)-1].end {
		b, next := d.arena.mirroring(at)
		if b != nil {
			b.users++
			p.pieces = append(p.pieces, piece{b, at, min(end, b.host+uintptr(b.size))})
			continue
		}
		if err := p.addNew(at, min(end, next)); err != nil {
			p.release()
			return nil, err
		}
		p.pieces[len(p.pieces)-1].isShared = true
	}
	if err := p.place(); err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

func (p *pages) addNew(start, end uintptr) error {
	b, err := p.worker.arena.allocate(int(end - start))
	if err != nil {
		return err
	}
	b.host = start
	p.pieces = append(p.pieces, piece{b, start, end})
	return nil
}

// place finds the address at which the worker sees the pieces in order.
func (p *pages) place() error {
	first := p.pieces[0].arenaOffset()
	isScattered := slices.ContainsFunc(p.pieces, func(each piece) bool {
		return each.arenaOffset() != first+int(each.start-p.start)
	})
	if !isScattered {
		p.address = p.worker.arena.remote + uint64(first)
		return nil
	}
	request := message{}.word(opStitch)
	for _, each := range p.pieces {
		request = request.word(uint64(each.arenaOffset()), uint64(each.end-each.start))
	}
	reply, err := p.worker.request(request)
	if err != nil {
		return err
	}
	p.address = reply.word()
	if p.address == 0 {
		return errors.New("the driver's process cannot map more of the memory that is shared with it")
	}
	p.stitched = true
	return nil
}

func (p *pages) addressOf(host []byte) uint64 { return p.address + uint64(addressOf(host)-p.start) }

func (p *pages) push(host []byte) error {
	p.eachPart(host, func(part, mirrored []byte) { copyInParallel(mirrored, part) })
	return nil
}

func (p *pages) pull(host []byte) error {
	p.eachPart(host, copyInParallel)
	return nil
}

// eachPart cuts host where the pieces meet.
func (p *pages) eachPart(host []byte, visit func(part, mirrored []byte)) {
	base := addressOf(host)
	for _, each := range p.pieces {
		from, to := max(base, each.start), min(base+uintptr(len(host)), each.end)
		if from < to {
			visit(host[from-base:to-base], p.worker.arena.bytes(each.block)[from-each.host:to-each.host])
		}
	}
}

func (p *pages) release() {
	if p.stitched {
		_, _ = p.worker.request(message{}.word(opUnstitch, p.address)) // If the worker has ended, the next call fails.
	}
	for _, each := range p.pieces {
		p.worker.arena.free(each.block)
	}
}
