// Package userdir says where clrepl keeps a user's files. It follows the XDG Base Directory Specification on every
// system, so that the manual can name one place.
package userdir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Config is the path of a file that the user writes, such as the start-up file.
func Config(name string) (string, error) { return file("XDG_CONFIG_HOME", ".config", name) }

// State is the path of a file that clrepl keeps between runs, such as the history.
func State(name string) (string, error) { return file("XDG_STATE_HOME", ".local/state", name) }

func file(variable, underHome, name string) (string, error) {
	// The specification says to ignore a relative path.
	folder := os.Getenv(variable)
	if !filepath.IsAbs(folder) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("neither HOME nor %s is set", variable)
		}
		folder = filepath.Join(home, underHome)
	}
	return filepath.Join(folder, "clrepl", name), nil
}
