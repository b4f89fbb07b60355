//go:build unix

package tests

import (
	"bytes"
	"encoding/base64"
	"image/png"
	"regexp"
	"strings"
	"testing"
)

func TestTerminalsGetRealPictures(t *testing.T) {
	kitty := regexp.MustCompile(`\x1b_G(?:a=T,f=100,q=2,c=40,r=12,)?m=[01];([^\x1b]*)\x1b\\`)
	iTerm := regexp.MustCompile(`\x1b\]1337;File=inline=1;size=\d+;width=40;height=12:([^\a]*)\a`)
	for setting, protocol := range map[string]*regexp.Regexp{
		"TERM=xterm-kitty": kitty, "TERM_PROGRAM=iTerm.app": iTerm, "CLREPL_GRAPHICS=iterm": iTerm,
		"TERM=xterm-kitty TMUX=1": nil, "TERM=xterm": nil,
	} {
		env := append([]string{"TMUX=", "TERM_PROGRAM=", "LC_TERMINAL=", "CLREPL_GRAPHICS="}, strings.Fields(setting)...)
		p := newUser(t, env...).start(binary(t), "-e", "(show '(1 3 2) #:width 40 #:height 12) 'done")
		var raw string
		p.await("the end", func(d *display) bool {
			raw = d.raw
			return strings.Contains(raw, "'done")
		})
		if protocol == nil {
			if !strings.Contains(raw, "numbers (3), from 1 to 3") {
				t.Errorf("%s: got %q", setting, raw)
			}
			continue
		}
		encoded := ""
		for _, chunk := range protocol.FindAllStringSubmatch(raw, -1) {
			encoded += chunk[1]
			if protocol == kitty && len(chunk[1]) > 4096 {
				t.Errorf("a chunk has %d bytes", len(chunk[1]))
			}
		}
		data, _ := base64.StdEncoding.DecodeString(encoded)
		if picture, err := png.Decode(bytes.NewReader(data)); err != nil || picture.Bounds().Dx() != 640 {
			t.Errorf("%s: %v in %.200q", setting, err, raw)
		}
	}
}
