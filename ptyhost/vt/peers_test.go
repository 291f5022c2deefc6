//go:build linux

package vt

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"turnview/fixtures/testkit"
)

// A peer is another terminal, to whose PTY the test writes.
type peer struct {
	t     *testing.T
	home  *testkit.Home
	tty   *os.File
	asked int
	// dump returns the rows of the screen, with their styles if styled.
	dump   func() []string
	styled bool
}

// peerShell leaves the terminal's answers in a file.
const peerShell = `stty raw -echo; tty >~/tty; exec cat >~/answers`

func (p *peer) attach() *peer {
	testkit.Eventually(p.t, "the peer's terminal", func() bool { return strings.HasSuffix(p.home.Read("tty"), "\n") })
	var err error
	p.tty, err = os.OpenFile(strings.TrimSpace(p.home.Read("tty")), os.O_WRONLY|syscall.O_NOCTTY, 0)
	testkit.Check(p.t, err)
	p.t.Cleanup(func() { _ = p.tty.Close() })
	return p
}

var lastPosition = regexp.MustCompile(`\x1b\[\d+;\d+R\x1b\[0n$`)

// write returns the report of the cursor's position after the output.
func (p *peer) write(output string) (position string) {
	_, err := p.tty.WriteString(output + "\x1b[6n\x1b[5n")
	testkit.Check(p.t, err)
	p.asked += 1 + strings.Count(output, "\x1b[5n")
	testkit.Eventually(p.t, "the peer's answer", func() bool { return strings.Count(p.home.Read("answers"), "\x1b[0n") == p.asked })
	answers := p.home.Read("answers")
	return strings.TrimSuffix(lastPosition.FindString(answers[max(len(answers)-30, 0):]), "\x1b[0n")
}

func startTmux(t *testing.T, cols, rows int) *peer {
	testkit.Need(t, "tmux")
	p := &peer{t: t, home: testkit.NewHome(t), styled: true}
	tmux := func(args ...string) string {
		output, err := p.home.Command(p.home.Dir, "tmux", append([]string{"-u", "-S", "socket", "-f", "conf"}, args...)...).Output()
		testkit.Check(t, err)
		return string(output)
	}
	p.home.Write("conf", "set -g status off\nset -g default-shell /bin/sh")
	tmux("new-session", "-d", "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows), peerShell)
	t.Cleanup(func() { tmux("kill-server") })
	p.dump = func() []string { return strings.Split(tmux("capture-pane", "-p", "-e"), "\n")[:rows] }
	return p.attach()
}

func startXterm(t *testing.T, cols, rows int) *peer {
	testkit.Need(t, "xterm")
	p := &peer{t: t, home: testkit.NewHome(t)}
	p.home.AddDisplay()
	args := []string{"-u8", "-geometry", fmt.Sprintf("%dx%d", cols, rows)}
	for _, resource := range []string{"printerCommand: cat >printing && mv printing printed", "printAttributes: 0", "printerAutoClose: true", "printerExtent: true", "precompose: false"} {
		args = append(args, "-xrm", "*"+resource)
	}
	p.home.Start(p.home.Command(p.home.Dir, "xterm", append(args, "-e", "sh", "-c", peerShell)...))
	p.dump = func() []string {
		printed := filepath.Join(p.home.Dir, "printed")
		defer func() { testkit.Check(t, os.Remove(printed)) }()
		p.write("\x1b[0i")
		testkit.Eventually(t, "xterm to print its screen", func() bool { return testkit.Exists(printed) })
		return strings.Split(strings.NewReplacer("\r", "", "\uFFFF", "", "\uFEFF", "").Replace(p.home.Read("printed")), "\n")[:rows]
	}
	return p.attach()
}

// looks lists the style of each cell that is not a space.
func (r rig) looks() (styles []string) {
	for y, row := range r.h.Frame().Rows {
		for _, cell := range row.Cells {
			if cell.Text != " " {
				styles = append(styles, fmt.Sprintf("row %d, %s: %+v", y, cell.Text, cell.Style))
			}
		}
	}
	return styles
}

// differs gives the output to both terminals, and says how their screens then differ.
func (p *peer) differs(ours rig, output string) string {
	position := p.write(output)
	ours.write(output)
	want, got := p.dump(), ours.shown()
	theirs := newRig(ours.cols, ours.rows)
	if p.styled {
		theirs.write("\x1b)0" + strings.Join(want, "\r\n")) // tmux shifts to G1 for line drawing
		want = theirs.shown()
	}
	if a, b := strings.Join(got, "|\n"), strings.Join(trimmed(want), "|\n"); a != b {
		return fmt.Sprintf("our screen:\n%s|\ntheirs:\n%s|", a, b)
	}
	for i, style := range theirs.looks() {
		if ours.looks()[i] != style {
			return fmt.Sprintf("ours: %s\ntheirs: %s", ours.looks()[i], style)
		}
	}
	// While a wrap is pending, tmux counts one column more than there is.
	if ourPosition := ours.write("\x1b[6n"); ourPosition != position && (!p.styled || !ours.pendingWrap) {
		return fmt.Sprintf("our cursor is at %q, and theirs at %q", ourPosition, position)
	}
	return ""
}
