package lab

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/userdir"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/device"
	"github.com/clrepl/clrepl/stdlib/lab/internal/tuning"
)

// work is a digest of what one combination launched.
type work struct {
	kernels string // their names and files
	all     string // with sources, options, devices, ranges and the shapes of arrays
}

type workDigest struct {
	kernels, all [sha256.Size]byte
	last         *device.Kernel
	source       [sha256.Size]byte // of last
}

func (d *workDigest) add(call *device.Call) {
	k := call.Kernel
	if k != d.last {
		d.last, d.source = k, sha256.Sum256(fmt.Append(nil, k.Name, k.Program.Source))
		d.kernels = sha256.Sum256(fmt.Append(d.kernels[:], k.Name, k.Program.Name))
	}
	d.all = sha256.Sum256(fmt.Append(d.all[:], d.source, call))
}

func (d *workDigest) sum() work { return work{fmt.Sprintf("%x", d.kernels), fmt.Sprintf("%x", d.all)} }

// A tuneMemory is the file of winners, as it bears on one tune form.
type tuneMemory struct {
	*tuner
	path     string
	question tuning.Question
}

func (t *tuner) openMemory(form interp.Value) (*tuneMemory, error) {
	session, err := t.session()
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	if err := t.in.Print(digest, form, 0); err != nil {
		return nil, err
	}
	m := &tuneMemory{tuner: t, question: tuning.Question{Device: session.Name, Driver: session.Driver, Form: fmt.Sprintf("%x", digest.Sum(nil))}}
	m.path, _ = userdir.State("tune.json") // Reading says why there is no path.
	return m, nil
}

func (m *tuneMemory) read() (*tuning.Store, error) {
	if m.path == "" {
		return nil, errors.New("neither HOME nor XDG_STATE_HOME is set")
	}
	file, err := os.ReadFile(m.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return tuning.ParseStore(file)
}

// recall gives the remembered answer, if its combinations still run, are right and do the same work.
func (m *tuneMemory) recall(sizes []int) (*tuning.Record, error) {
	store, err := m.read()
	if err != nil {
		return nil, nil // keep says what is wrong with the file
	}
	return store.Find(m.question, sizes, func(choice tuning.Choice) (string, error) {
		err := m.Verify(choice)
		if _, skipped := errors.AsType[tuning.Skip](err); skipped {
			return "", nil
		}
		return m.work[fmt.Sprint(choice)].all, err
	})
}

// keep remembers the winner. The fastest combination of each other kernel is a witness too, so that a change to
// a loser starts a new search.
func (m *tuneMemory) keep(result *tuning.Result) {
	winner := result.Trials[0]
	if m.work[fmt.Sprint(winner.Choice)] == new(workDigest).sum() {
		return // it launched no kernel of ours, so nothing would tell that it has changed
	}
	record := tuning.Record{Question: m.question, Winner: winner.Choice, Seconds: winner.Time.Median}
	seen := map[string]bool{}
	for _, trial := range result.Trials {
		if w := m.work[fmt.Sprint(trial.Choice)]; !seen[w.kernels] {
			seen[w.kernels] = true
			record.Witnesses = append(record.Witnesses, tuning.Witness{Choice: trial.Choice, Work: w.all})
		}
	}
	if err := m.add(record); err != nil {
		fmt.Fprintf(m.in.Stderr(), "tune: cannot remember the winner in %s: %v\n", m.path, err)
	}
}

func (m *tuneMemory) add(record tuning.Record) error {
	store, err := m.read()
	if errors.Is(err, tuning.ErrDamaged) {
		var aside string
		if aside, err = atomicfile.SetAside(m.path); err == nil {
			fmt.Fprintf(m.in.Stderr(), "tune: %s is damaged, and has been set aside as %s\n", m.path, aside)
			store = new(tuning.Store)
		}
	}
	if err != nil {
		return err
	}
	file, err := store.Add(record)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(m.path), 0o700)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(m.path, 0o666, func(w io.Writer) error {
		_, err := w.Write(file)
		return err
	})
}
