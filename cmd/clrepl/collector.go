package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets a small heap grow further between collections than Go's default does, which
// halves the time of scripts that allocate much. A large heap gets the default, and GOGC overrides both.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const (
		defaultPercent, widestPercent = 100, 400
		mostExtra                     = 256 << 20
	)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var pace func(struct{})
	// The marker is garbage at once, so its clean-up runs after the next collection.
	await := func() { runtime.AddCleanup(new(*byte), pace, struct{}{}) }
	pace = func(struct{}) {
		metrics.Read(live)
		debug.SetGCPercent(int(min(defaultPercent+100*mostExtra/(live[0].Value.Uint64()+1), widestPercent)))
		await()
	}
	debug.SetGCPercent(widestPercent)
	await()
}
