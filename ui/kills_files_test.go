//go:build linux

package ui

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"turnview/fixtures/testkit"
	"turnview/session/client"
)

// agentsLine starts each of the person's files. The lines after it keep an agent's edit apart from the person's.
const (
	agentsLine = "An agent may replace this line"
	fileStart  = agentsLine + "\n1\n2\n3\n4\n"
)

// An ownFile is one that the person has made.
type ownFile struct {
	folder, path string
	// lines are those that the person has written. No other file has any of them.
	lines []string
	// job is the one that was given the file to edit, or 0. While the file is lent, the person keeps out of it,
	// since an agent reads and writes it in two steps and would itself lose a save between those.
	job  int
	lent bool
}

// ownFiles is shared between the person and the model.
type ownFiles struct {
	mu    sync.Mutex
	all   []*ownFile
	saves int
}

// lend gives a job a file in a folder that no agent has had yet.
func (o *ownFiles) lend(folder string, job int) (path string, found bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, f := range o.all {
		if f.folder == folder && f.job == 0 {
			f.job, f.lent = job, true
			return f.path, true
		}
	}
	return "", false
}

func (o *ownFiles) takeBack(job int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, f := range o.all {
		if f.job == job {
			f.lent = false
		}
	}
}

// editFiles makes a file where some conversation works, and adds a line to one of the latest that an agent has edited.
func (r *round) editFiles() {
	c, _ := r.pick(func(c client.Conversation) bool { return c.Worktree.Name == "" || c.Worktree.IsOpen() })
	o := r.files
	o.mu.Lock()
	defer o.mu.Unlock()
	made := &ownFile{folder: c.Folder, path: filepath.Join(c.Folder, fmt.Sprint("own-", o.saves))}
	r.save(made, fileStart)
	o.all = append(o.all, made)
	r.counts.add("files: made by the person")

	edited := slices.DeleteFunc(slices.Clone(o.all), func(f *ownFile) bool { return f.job == 0 || f.lent })
	if len(edited) > 0 {
		const latest = 4
		r.save(edited[len(edited)-1-r.random.IntN(min(len(edited), latest))], "")
		r.counts.add("files: edited by the person and an agent")
	}
}

// save appends a text and a new line of the person's to a file.
func (r *round) save(f *ownFile, text string) {
	r.files.saves++
	line := fmt.Sprintf("The person wrote %d.\n", r.files.saves)
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	testkit.Check(r.t, err)
	_, err = file.WriteString(text + line)
	testkit.Check(r.t, err)
	testkit.Check(r.t, file.Close())
	f.lines = append(f.lines, line)
}

// checkFiles wants each of the person's lines in its file. Nothing tells a save during a command from that
// command's work, so in a worktree an undo may take a line away, but only after it has saved it.
func (r *round) checkFiles(after string) {
	r.t.Helper()
	o := r.files
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, f := range o.all {
		content, err := os.ReadFile(f.path)
		if f.lent && err == nil && len(content) == 0 {
			continue // the agent is writing it, or was killed at that
		}
		f.lines = slices.DeleteFunc(f.lines, func(line string) bool {
			switch {
			case strings.Contains(string(content), line):
				return false
			case f.folder != r.project && r.isSavedByUndo(line):
				r.counts.add("files: a save during a command was undone with it, and kept")
			default:
				r.t.Errorf("after %s, %s lacks %q. It has %q (%v)", after, f.path, line, content, err)
			}
			return true
		})
	}
	o.all = slices.DeleteFunc(o.all, func(f *ownFile) bool { return len(f.lines) == 0 })
}

func (r *round) isSavedByUndo(line string) bool {
	records, err := filepath.Glob(r.home.Data() + "/conversations/*/attachments/*/undo.zip")
	testkit.Check(r.t, err)
	return slices.ContainsFunc(records, func(path string) bool {
		record, err := zip.OpenReader(path)
		testkit.Check(r.t, err)
		defer func() { _ = record.Close() }() // it was only read
		return slices.ContainsFunc(record.File, func(entry *zip.File) bool {
			content, err := fs.ReadFile(record, entry.Name)
			testkit.Check(r.t, err)
			return strings.Contains(string(content), line)
		})
	})
}
