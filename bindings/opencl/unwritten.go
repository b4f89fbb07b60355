package opencl

// This file has checked mode's warnings about memory that was never written.
//
// Oclgrind sees only copies of a launch's buffers, so the runtime notes which bytes of a buffer nothing has written,
// and has those count as unwritten in the copy too. Wherever it cannot know, it takes the bytes as written, so that it
// may miss a read but raises no false alarm.

// unwrittenBytes are the bytes of a buffer that are sure to have no value yet.
type unwrittenBytes struct {
	spans  []span
	period int64 // of checked mode, in which they were noted. Outside one, launches write unseen.
}

// markUnwritten notes that all of a buffer has no value, if checked mode is on.
func (m *memory) markUnwritten() {
	if m.rt.checking.Load() && m.kind == KindBuffer && m.whole == nil && m.host == nil && !m.exposed {
		m.unwritten = unwrittenBytes{[]span{{0, m.bytes}}, m.rt.checkPeriod.Load()}
	}
}

// assumeWritten forgets what was unwritten in m, and in any memory that shares its bytes.
func (m *memory) assumeWritten() {
	root, _ := m.root(0, 0)
	root.unwritten.spans = nil
}

// unwrittenSpans lists the parts of m that have no value.
func (m *memory) unwrittenSpans() (spans []span) {
	root, own := m.root(0, m.bytes)
	if root.unwritten.period != m.rt.checkPeriod.Load() {
		return nil
	}
	for _, s := range root.unwritten.spans {
		if start, end := max(s.start, own.start), min(s.end, own.end); start < end {
			spans = append(spans, span{start - own.start, end - own.start})
		}
	}
	return spans
}

// noteKernelWrites takes all memory that a launch of k could write as written.
func noteKernelWrites(k *Kernel) {
	for i, a := range k.args {
		readOnly := k.params != nil && (k.params[i].Const || k.params[i].Space == "constant")
		if a.memory != nil && !readOnly {
			a.memory.assumeWritten()
		}
	}
}

// TakeWarnings returns what checked mode has warned of since the last call: uses of values from memory that was never
// written, and kernels in which it could not look for those or for races in local memory. A warning fails no
// launch, is not counted in [Runtime.Findings], and is given once for each line or kernel that it is about.
func (rt *Runtime) TakeWarnings() []*Finding {
	if !rt.hasWarnings.Load() {
		return nil
	}
	rt.simulating.Lock()
	defer rt.simulating.Unlock()
	rt.hasWarnings.Store(false)
	warnings := rt.warnings
	rt.warnings = nil
	return warnings
}

// A warningSubject is what gets one warning at most: a line of a source, or one of its kernels as a whole.
type warningSubject struct {
	source string
	line   Position
	kernel string // It is empty for a line, which several kernels may run.
}

// warn keeps a warning, unless its subject has had one. The caller holds rt.simulating.
func (rt *Runtime) warn(subject warningSubject, warning *Finding) {
	if rt.warned[subject] {
		return
	}
	if rt.warned == nil {
		rt.warned = map[warningSubject]bool{}
	}
	rt.warned[subject] = true
	rt.keepWarning(warning)
}

// keepWarning keeps a warning for TakeWarnings. The caller holds rt.simulating.
func (rt *Runtime) keepWarning(warning *Finding) {
	rt.warnings = append(rt.warnings, warning)
	rt.hasWarnings.Store(true)
}
