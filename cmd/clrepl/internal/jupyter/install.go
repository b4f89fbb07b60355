package jupyter

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"

	"github.com/clrepl/clrepl/internal/atomicfile"
)

// Name is what the kernel is registered as.
const Name = "clrepl"

// language is the name by which editors choose a cell's colours.
const language = "racket"

// ConnectionFile is the argument that Jupyter replaces with the path of the connection file.
const ConnectionFile = "{connection_file}"

// Install registers the kernel, which Jupyter will start with argv, and gives the file that it wrote. With no prefix
// it does so for the user.
func Install(prefix string, argv []string) (string, error) {
	data := filepath.Join(prefix, "share", "jupyter")
	if prefix == "" {
		var err error
		data, err = userData()
		if err != nil {
			return "", err
		}
	}
	spec, err := json.MarshalIndent(struct {
		Argv          []string `json:"argv"`
		DisplayName   string   `json:"display_name"`
		Language      string   `json:"language"`
		InterruptMode string   `json:"interrupt_mode"`
	}{argv, Name, language, "message"}, "", "  ")
	if err != nil {
		return "", err
	}
	path := filepath.Join(data, "kernels", Name, "kernel.json")
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	return path, atomicfile.WriteBytes(path, 0o666, append(spec, '\n'))
}

// userData is the folder that `jupyter --data-dir` prints.
func userData() (string, error) {
	if folder := os.Getenv("JUPYTER_DATA_DIR"); folder != "" {
		return folder, nil
	}
	if runtime.GOOS == "windows" {
		folder, err := os.UserConfigDir()
		return filepath.Join(folder, "jupyter"), err
	}
	if folder := os.Getenv("XDG_DATA_HOME"); folder != "" && runtime.GOOS != "darwin" {
		return filepath.Join(folder, "jupyter"), nil
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}
