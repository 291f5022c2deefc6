// Package clipboard reads an image from the clipboard, for which Fyne has no API, through the system's own programs.
package clipboard

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

const patience = 10 * time.Second

// ErrNoImage is the result when the clipboard holds something else, or nothing.
var ErrNoImage = errors.New("the clipboard holds neither text nor an image")

// IsText tells what Fyne has read from the clipboard from the start of an image, which some programs hand out as text.
func IsText(content string) bool {
	return content != "" && !slices.ContainsFunc([]string{"\x89PNG", "\u0089PNG", "\xff\xd8\xff", "ÿØÿ"}, func(start string) bool { return strings.HasPrefix(content, start) })
}

// A Reader runs programs with an environment, of which nil is our own.
type Reader struct {
	Env     []string
	Wayland bool
	// Limit is how many bytes are read at most.
	Limit   int64
	Prepare func(*exec.Cmd)
}

// Image returns an image file's content.
func (r Reader) Image(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	data, err := r.read(ctx)
	switch {
	case errors.Is(err, exec.ErrNotFound) && runtime.GOOS == "linux":
		return nil, errors.New("pasting an image needs xclip, or on Wayland wl-clipboard")
	case ctx.Err() != nil:
		return nil, errors.New("the program that has the clipboard gave no answer")
	case len(data) == 0:
		return nil, ErrNoImage
	default:
		return data, nil
	}
}

const fromWindows = `Add-Type -AssemblyName System.Windows.Forms; $image = [Windows.Forms.Clipboard]::GetImage(); if ($image) { ` +
	`$file = New-Object IO.MemoryStream; $image.Save($file, [Drawing.Imaging.ImageFormat]::Png); [Console]::Write([Convert]::ToBase64String($file.ToArray())) }`

func (r Reader) read(ctx context.Context) ([]byte, error) {
	switch runtime.GOOS {
	case "darwin":
		output, _ := r.output(ctx, 2*r.Limit+32, "osascript", "-e", "the clipboard as «class PNGf»")
		data, _ := hex.AppendDecode(nil, bytes.TrimPrefix(output, []byte("«data PNGf"))) // it stops at the closing bracket
		return data, nil
	case "windows":
		output, _ := r.output(ctx, 2*r.Limit, "powershell", "-NoProfile", "-NonInteractive", "-STA", "-Command", fromWindows)
		return base64.StdEncoding.AppendDecode(nil, output)
	}
	list, get := []string{"xclip", "-selection", "clipboard", "-o", "-t", "TARGETS"}, []string{"xclip", "-selection", "clipboard", "-o", "-t"}
	if _, missing := exec.LookPath("wl-paste"); r.Wayland && missing == nil {
		list, get = []string{"wl-paste", "--list-types"}, []string{"wl-paste", "--type"}
	}
	offered, err := r.output(ctx, 1<<16, list...)
	for _, mediaType := range []string{"image/png", "image/jpeg", "image/webp", "image/gif"} {
		if slices.Contains(strings.Fields(string(offered)), mediaType) {
			return r.output(ctx, r.Limit, append(get, mediaType)...)
		}
	}
	return nil, err
}

func (r Reader) output(ctx context.Context, limit int64, command ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.WaitDelay = r.Env, time.Second
	r.Prepare(cmd)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(out, limit))
	_, _ = out.Close(), cmd.Wait() // with nothing to give, they fail
	return data, err
}
