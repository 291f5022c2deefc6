//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"turnview"
	"turnview/fixtures/testkit"
)

// packaged returns a file that `make package` has written.
func packaged(t *testing.T, name string) string {
	path, err := filepath.Abs("../../dist/" + strings.NewReplacer("VERSION", turnview.App().Version, "ARCH", runtime.GOARCH).Replace(name))
	if testkit.Check(t, err); !testkit.Exists(path) {
		testkit.Missing(t, path)
	}
	return path
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	text, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, text)
	}
	return string(text)
}

// hasManual checks for the man page under both programs' names, and for the changelog and all of docs/.
func hasManual(t *testing.T, prefix, manSuffix string) {
	t.Helper()
	for _, program := range []string{"turnview", "turnview-cli"} {
		page := prefix + "/share/man/man1/" + program + manSuffix
		unpack := exec.Command("cat", page)
		if strings.HasSuffix(page, ".gz") {
			unpack = exec.Command("gzip", "--decompress", "--stdout", page)
		}
		if text := output(t, unpack); !strings.HasPrefix(text, ".TH TURNVIEW 1") {
			t.Errorf("%s is not the man page: %.100q", page, text)
		}
	}
	list := exec.Command("find", "README.md", "CHANGELOG.md", "docs", "-type", "f")
	list.Dir = "../.."
	for file := range strings.Lines(output(t, list)) {
		if path := prefix + "/share/doc/turnview/" + strings.TrimSpace(file); !testkit.Exists(path) {
			t.Errorf("%s is missing", path)
		}
	}
}

// talksToPi launches a desktop entry as a desktop would, for a person whose login shell alone knows of Pi.
func talksToPi(t *testing.T, home *testkit.Home, prefix, path string) {
	entry := prefix + "/share/applications/" + turnview.App().ID + ".desktop"
	d, display := newDesktop(t)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) { reply.Answer("echo of " + request.Prompt()) })
	home.AddPi(testkit.NewPi, model)
	home.Write(".profile", "export '"+strings.Join(home.Env(), "' '")+"'")
	output(t, home.Command("", prefix+"/bin/turnview-cli", "new", "--agent", "pi")) // which the window then opens
	output(t, exec.Command("desktop-file-validate", entry))
	launch := exec.Command("gio", "launch", entry)
	launch.Dir = "/"
	// Where no session bus runs, gio itself would start one.
	launch.Env = []string{"HOME=" + home.Dir, "DISPLAY=" + display, "PATH=" + path, "DBUS_SESSION_BUS_ADDRESS=disabled:"}
	testkit.Check(t, launch.Run())
	t.Cleanup(func() {
		for pid := range home.Processes() {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill()
			}
		}
	})
	d.awaitTitle("Turnview")
	window := d.xdotool("getactivewindow")
	properties := output(t, d.command("xprop", "-id", window, "WM_CLASS", "_NET_WM_ICON"))
	text, _ := os.ReadFile(entry)
	class := regexp.MustCompile(`StartupWMClass=(.+)`).FindSubmatch(text)
	if !strings.Contains(properties, `"turnview", "`+string(class[1])+`"`) || !strings.Contains(properties, "_NET_WM_ICON(CARDINAL)") {
		t.Errorf("the entry names the class %s, and the window has %.200s", class[1], properties)
	}
	d.xdotool("key o n e Return")
	d.reads("echo of one\n\n✓ Completed")
	d.xdotool("key t w o Return")
	d.reads("echo of two\n\n✓ Completed")
	d.xdotool("sleep 0.3 key alt+F4")
	testkit.Eventually(t, "closing the window to leave nothing", func() bool { return len(home.Processes()) == 0 })
	if prompts := model.Requests()[1].Prompts; len(prompts) != 2 {
		t.Errorf("the model got %q", prompts)
	}
}

func TestPackageChecksums(t *testing.T) {
	check := exec.Command("sha256sum", "--check", "SHA256SUMS")
	check.Dir = filepath.Dir(packaged(t, "SHA256SUMS"))
	if checked := output(t, check); !strings.Contains(checked, ".deb: OK") || !strings.Contains(checked, ".tar.gz: OK") {
		t.Error(checked)
	}
}

func TestPackageForDebian(t *testing.T) {
	deb, home, root := packaged(t, "turnview_VERSION_ARCH.deb"), testkit.NewHome(t), t.TempDir()
	testkit.Check(t, os.MkdirAll(root+"/var/lib/dpkg/updates", 0o700))
	dpkg := func(args ...string) {
		cmd := exec.Command("dpkg", append([]string{"--root", root, "--log", root + "/log", "--force-depends,not-root,bad-path"}, args...)...)
		output(t, cmd)
	}
	dpkg("--install", deb)
	id := turnview.App().ID
	for _, file := range []string{
		"bin/turnview-cli", "share/icons/hicolor/256x256/apps/" + id + ".png", "share/icons/hicolor/scalable/apps/" + id + ".svg", "share/doc/turnview/copyright",
		"share/bash-completion/completions/turnview", "share/zsh/vendor-completions/_turnview", "share/fish/vendor_completions.d/turnview.fish",
	} {
		if !testkit.Exists(root + "/usr/" + file) {
			t.Errorf("%s is missing", file)
		}
	}
	hasManual(t, root+"/usr", ".1.gz")

	// Each library that the program names, to link or to load, must come from a dependency. GLFW does without the rest.
	binary, _ := os.ReadFile(root + "/usr/bin/turnview")
	depends := " " + output(t, exec.Command("dpkg-deb", "--field", deb, "Depends"))
	optional := regexp.MustCompile(`GLES|OSMesa|OpenGL|GLX|vulkan|decor`)
	for _, library := range regexp.MustCompile(`lib[\w-]+\.so\.\d+\x00`).FindAllString(string(binary), -1) {
		if library = strings.TrimRight(library, "\x00"); !optional.MatchString(library) {
			owner, _, _ := strings.Cut(output(t, exec.Command("dpkg-query", "--search", "*-linux-gnu/"+library)), ":")
			if !regexp.MustCompile(" " + regexp.QuoteMeta(owner) + `[\s,]`).MatchString(depends) {
				t.Errorf("%s comes from %s, which is not among%s", library, owner, depends)
			}
		}
	}
	if checkout, _ := filepath.Abs("../.."); strings.Contains(string(binary), checkout+"/") {
		t.Error("the program names the checkout")
	}

	talksToPi(t, home, root+"/usr", root+"/usr/bin:/usr/bin:/bin")
	if dpkg("--remove", "turnview"); testkit.Exists(root + "/usr") {
		t.Error("files are left")
	}
}

func TestPackageForOneUser(t *testing.T) {
	home, unpacked := testkit.NewHome(t), t.TempDir()
	output(t, exec.Command("tar", "-C", unpacked, "--strip-components=1", "-xf", packaged(t, "turnview-VERSION-linux-ARCH.tar.gz")))
	const odd = `Tür 語 "100%" $x\`
	prefix := home.Dir + "/" + odd
	home.Write(odd+"/bin/other", "mine")
	home.Setenv("PREFIX", "~/"+odd)
	for range 2 { // the second is an upgrade
		output(t, home.Command("/", unpacked+"/install.sh"))
	}
	testkit.Check(t, os.RemoveAll(unpacked))
	hasManual(t, prefix, ".1")
	talksToPi(t, home, prefix, "/usr/bin:/bin")

	output(t, home.Command("../..", "make", "uninstall"))
	if left := output(t, exec.Command("find", prefix, "-type", "f")); left != prefix+"/bin/other\n" || !testkit.Exists(home.Data()+"/turnview.db") {
		t.Errorf("want only the person's own file and their conversations left, got:\n%s", left)
	}
	if testkit.Exists(prefix + "/share/doc/turnview") {
		t.Error("the manual's folder is left")
	}
}
