package sysmem

import (
	"testing"
	"testing/fstest"
)

func system(namesAndTexts ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for rest := namesAndTexts; len(rest) > 0; rest = rest[2:] {
		root[rest[0]] = &fstest.MapFile{Data: []byte(rest[1])}
	}
	return root
}

func TestTheTightestLimitCounts(t *testing.T) {
	const meminfo = "MemTotal: 9000 kB\nMemAvailable:    2000 kB\n"
	for name, c := range map[string]struct{ got, want int64 }{
		"no figures": {available(system()), Unlimited},
		"machine":    {available(system("proc/meminfo", meminfo)), 2000 << 10},
		"parent group": {available(system("proc/meminfo", meminfo, "proc/self/cgroup", "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max", "max\n",
			"sys/fs/cgroup/a/memory.max", "1000\n", "sys/fs/cgroup/a/memory.current", "700\n",
			"sys/fs/cgroup/a/memory.stat", "anon 5\ninactive_file 50\n")), 350},
		"old group": {available(system("proc/self/cgroup", "5:pids:/\n4:memory:/a\n", "sys/fs/cgroup/memory/a/memory.limit_in_bytes", "1000\n",
			"sys/fs/cgroup/memory/a/memory.usage_in_bytes", "400\n")), 600},
		"no ulimit": {addressSpace(system("proc/self/limits", "Max address space  unlimited  unlimited  bytes\n")), Unlimited},
		"ulimit": {addressSpace(system("proc/self/limits", "Max address space  1073741824  unlimited  bytes\n",
			"proc/self/status", "VmSize:\t 524288 kB\n")), 448 << 20},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", name, c.got, c.want)
		}
	}
}

func FuzzFigure(f *testing.F) {
	f.Add("MemAvailable: 1 kB\n", "0::/../..\n")
	f.Fuzz(func(t *testing.T, meminfo, groups string) {
		alone := available(system("proc/meminfo", meminfo))
		if got := available(system("proc/meminfo", meminfo, "proc/self/cgroup", groups)); min(got, Unlimited) != min(alone, Unlimited) {
			t.Errorf("groups with no limit made %d of %d", got, alone)
		}
	})
}
