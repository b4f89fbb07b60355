package cl

import (
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// viewsOf lists the script's views of a block.
func (c *call) viewsOf(block *opencl.SVM) []*view {
	return slices.DeleteFunc(slices.Clone(sharedOf(c.in).views), func(v *view) bool { return v.object != opencl.Object(block) })
}

// freeBlocks calls free, and takes the blocks' pointers from the script. A mapping lasts until it is unmapped.
func (c *call) freeBlocks(all []*opencl.SVM, free func()) {
	var views []*view
	for _, block := range all {
		views = append(views, slices.DeleteFunc(c.viewsOf(block), func(v *view) bool { return v.mapping != nil })...)
	}
	for _, v := range views {
		check(v.quiesce(c.in.Context(), nil))
	}
	free()
	for _, v := range views {
		sharedOf(c.in).withdraw(v, "freed")
	}
}

func svmPointer(c *call) value {
	block := blocks.at(c, 0)
	data := must(block.Bytes())
	for _, v := range c.viewsOf(block) {
		if v.mapping == nil {
			return v.pointer
		}
	}
	return sharedOf(c.in).expose(data, block, nil)
}

func setSVMArg(c *call) value {
	k, index, offset := c.kernel(0), c.size(1), c.size(3)
	if !c.args[2].IsMemory() {
		return done(k.SetArgSVM(index, blocks.orNull(c, 2), offset))
	}
	s, memory := sharedOf(c.in), c.memory(2, writing)
	for _, v := range s.views {
		if block, ok := v.object.(*opencl.SVM); ok && v.mapping == nil && contains(v.data, addressOf(memory.Bytes)) {
			return done(k.SetArgSVM(index, block, int(addressOf(memory.Bytes)-addressOf(v.data))+offset))
		}
	}
	block := must(k.Context().WrapSVM(memory.Bytes))
	block.AfterUse(s.lend(memory, &user{}))
	return done(k.SetArgSVM(index, block, offset))
}

func svmMemcpy(c *call) value {
	q, blocking, size, waits, to, from := c.queue(0), c.boolean(1), c.size(4), c.waits(5), c.size(6), c.size(7)
	switch {
	case !blocks.test(c.args[2]):
		return c.transfer(q, blocking, c.span(2, to, size, writing), func(data []byte) (*opencl.Event, error) {
			return q.EnqueueSVMRead(blocks.at(c, 3), from, data, waits...)
		})
	case !blocks.test(c.args[3]):
		return c.transfer(q, blocking, c.span(3, from, size, reading), func(data []byte) (*opencl.Event, error) {
			return q.EnqueueSVMWrite(blocks.at(c, 2), to, data, waits...)
		})
	}
	return c.transfer(q, blocking, interp.Memory{}, func([]byte) (*opencl.Event, error) {
		return q.EnqueueSVMCopy(blocks.at(c, 3), blocks.at(c, 2), from, to, size, waits...)
	})
}

func svmUnmap(c *call) value {
	if blocks.test(c.args[1]) {
		views := slices.DeleteFunc(c.viewsOf(blocks.at(c, 1)), func(v *view) bool { return v.mapping == nil })
		if len(views) != 1 {
			check(failure(opencl.INVALID_VALUE, "the block has %d mappings; give the pointer of the one to end", len(views)))
		}
		c.args[1] = views[0].pointer
	}
	return c.unmap(c.queue(0), nil, 1, c.waits(2))
}

func svmBuiltins(all []builtin) []builtin {
	const (
		sampleBlock = "(clSVMAlloc (current-context) '() 4)"
		withBlock   = "(let ([q (current-queue)] [block " + sampleBlock + "] [out (make-bytes 4)]) "
		thenCopy    = " (clEnqueueSVMMemcpy q #t out block 4) out) => "
		mapExample  = withBlock + "(define-values (e p) (clEnqueueSVMMap q #t 'CL_MAP_WRITE block 4)) (memset p 120 4) (clEnqueueSVMUnmap q p)" + thenCopy + `#"xxxx"`
	)
	return append(all,
		procedure("(clSVMAlloc context flags:cl_mem_flags byte-count [alignment]) -> block",
			"Allocates shared virtual memory. The block is an object, not a pointer: clEnqueueSVMMap and svm-pointer give those.",
			sampleBlock+" => #<cl-svm 4 bytes read-write>",
			func(c *call) value { return made(c.context(0).NewSVM(c.memFlags(1), c.size(2), c.size(3))) }),
		procedure("(clSVMFree context block) -> void", "Frees a block, once the commands that use it have ended.", "(clSVMFree (current-context) "+sampleBlock+") => #<void>",
			func(c *call) value {
				block := blocks.at(c, 1)
				if block.Context() != c.context(0) {
					check(failure(opencl.INVALID_CONTEXT, "the block belongs to another context"))
				}
				c.freeBlocks([]*opencl.SVM{block}, func() { check(block.ReleaseAt(c.Site())) })
				return interp.Void
			}),
		procedure("(clEnqueueSVMFree queue blocks [waits]) -> event", "Frees blocks when the event completes. They cannot be used after this call.",
			withBlock+"(clEnqueueSVMFree q (vector block)) block) => #<cl-svm 4 bytes read-write released>",
			func(c *call) (event value) {
				c.freeBlocks(blocks.list(c, 1), func() { event = made(c.queue(0).EnqueueSVMFree(blocks.list(c, 1), c.Site(), c.waits(2)...)) })
				return event
			}),
		procedure("(svm-pointer block) -> pointer", "Gives a pointer to a fine-grained block, which then lasts until it is freed.",
			ifSupported+"(memset (svm-pointer (clSVMAlloc (current-context) 'CL_MEM_SVM_FINE_GRAIN_BUFFER 4)) 0 4)"+orVoid, svmPointer),
		procedure("(svm-address block) -> integer", "Gives a block's address as kernels see it, for structures that hold pointers.",
			"(positive? (svm-address "+sampleBlock+")) => #t",
			func(c *call) value { return interp.Int(must(blocks.at(c, 0).Address())) }),
		procedure("(clEnqueueSVMMemcpy queue blocking:cl_bool destination source byte-count [waits] [#:destination-offset destination-offset] [#:source-offset source-offset]) -> event",
			"Copies bytes between two blocks, or between a block and host memory.",
			withBlock+`(clEnqueueSVMMemcpy q #f block #"abcd" 4)`+thenCopy+`#"abcd"`, svmMemcpy),
		procedure("(clEnqueueSVMMemFill queue block pattern byte-count [waits] [#:offset offset]) -> event", "Repeats a pattern, which is all of some host memory, over part of a block.",
			withBlock+`(clEnqueueSVMMemFill q block #"xy" 4)`+thenCopy+`#"xyxy"`,
			func(c *call) value {
				return made(c.queue(0).EnqueueSVMFill(blocks.at(c, 1), c.memory(2, reading).Bytes, c.size(5), c.size(3), c.waits(4)...))
			}),
		procedure("(clEnqueueSVMMap queue blocking:cl_bool flags:cl_map_flags block byte-count [waits] [#:offset offset]) -> (values event pointer)",
			"Maps part of a block for the host. The pointer has the data once the event is complete.", mapExample,
			func(c *call) value {
				blocking := c.boolean(1)
				m, e, err := c.queue(0).EnqueueSVMMap(blocks.at(c, 3), c.mapFlags(2), c.size(6), c.size(4), c.waits(5)...)
				return interp.Values(c.mapped(blocking, m, e, err))
			}),
		procedure("(clEnqueueSVMUnmap queue pointer [waits]) -> event", "Ends a mapping, which is named by its pointer, or by its block if that has only one.", mapExample, svmUnmap),
		procedure("(clEnqueueSVMMigrateMem queue blocks flags:cl_mem_migration_flags [waits]) -> event", "Moves whole blocks to the queue's device, or to the host.",
			ifSupported+"(clEnqueueSVMMigrateMem (current-queue) (vector "+sampleBlock+") '())"+orVoid,
			func(c *call) value {
				return made(c.queue(0).EnqueueSVMMigrate(blocks.list(c, 1), c.migrateFlags(2), c.waits(3)...))
			}))
}
