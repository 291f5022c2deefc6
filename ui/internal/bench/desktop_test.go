//go:build bench && linux

package bench

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

// A desktop is an X server whose pixels can be read as they change, with a window manager that leaves windows bare and at the origin.
type desktop struct {
	b       *testing.B
	display string
	pixels  []byte
	stride  int
	keys    io.Writer
}

const bareWindows = `<openbox_config xmlns="http://openbox.org/3.4/rc"><applications><application class="*">
<decor>no</decor><position force="yes"><x>0</x><y>0</y></position></application></applications></openbox_config>`

func newDesktop(b *testing.B) *desktop {
	home := testkit.NewHome(b)
	d := &desktop{b: b, display: home.AddDisplay("-fbdir", home.Dir, "-nocursor")}
	home.Start(home.Command("", "openbox", "--config-file", home.Write("rc.xml", bareWindows)))
	testkit.Eventually(b, "the window manager", func() bool {
		return home.Command("", "xdotool", "get_desktop", "mousemove", "1279", "899").Run() == nil
	})
	file, err := os.Open(home.Dir + "/Xvfb_screen0")
	testkit.Check(b, err)
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	testkit.Check(b, err)
	dump, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	testkit.Check(b, err)
	// It is in the format of xwd: a header, a table of colours, and the pixels.
	field := func(n int) int { return int(binary.BigEndian.Uint32(dump[4*n:])) }
	d.pixels, d.stride = dump[field(0)+12*field(19):], field(12)

	typist := home.Command("", "xdotool", "-")
	d.keys, err = typist.StdinPipe()
	testkit.Check(b, err)
	home.Start(typist)
	return d
}

func (d *desktop) newHome() *testkit.Home {
	home := testkit.NewHome(d.b)
	home.Setenv("DISPLAY", d.display)
	home.Setenv("FYNE_SCALE", "1")
	home.Setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:") // or a bare Fyne window starts a bus, and leaves it running
	home.Write(".cache/keep", "")
	home.Write(testkit.SettingsFile, "login_shell = 'never'\ntheme = 'light'\n")
	return home
}

func storeOf(b *testing.B, folder string) *store.Store {
	s, err := store.Open(folder)
	testkit.Check(b, err)
	b.Cleanup(func() { _ = s.Close() })
	return s
}

func (d *desktop) press(keys string) {
	_, err := fmt.Fprintln(d.keys, "key --delay 0", keys)
	testkit.Check(d.b, err)
}

func (d *desktop) look(area image.Rectangle) (sum uint32) {
	for y := area.Min.Y; y < area.Max.Y; y += 3 {
		sum = crc32.Update(sum, crc32.IEEETable, d.pixels[y*d.stride+4*area.Min.X:y*d.stride+4*area.Max.X])
	}
	return sum
}

// untilChange returns the seconds from a cause to the first change in an area.
func (d *desktop) untilChange(area image.Rectangle, cause func()) float64 {
	before := d.look(area)
	return timed(func() {
		cause()
		d.await("the screen to change", func() bool { return d.look(area) != before })
	})
}

func (d *desktop) await(what string, ok func() bool) {
	for deadline := time.Now().Add(testkit.Patience); !ok(); time.Sleep(500 * time.Microsecond) {
		if time.Now().After(deadline) {
			d.b.Fatal("gave up waiting for ", what)
		}
	}
}

// hasText reports whether an area has both dark and light in it.
func (d *desktop) hasText(area image.Rectangle) bool {
	var darkest, lightest byte = 255, 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			green := d.pixels[y*d.stride+4*x+1]
			darkest, lightest = min(darkest, green), max(lightest, green)
		}
	}
	return lightest-darkest > 100
}

// launch returns once the program has painted text in an area, and says how long that took.
func (d *desktop) launch(cmd *exec.Cmd, area image.Rectangle) (seconds float64, stop func()) {
	seconds = timed(func() {
		testkit.Check(d.b, cmd.Start())
		d.await("the window's text", func() bool { return d.hasText(area) })
	})
	return seconds, func() {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		d.await("the window to go", func() bool { return !d.hasText(area) })
	}
}
