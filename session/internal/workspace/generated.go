package workspace

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"turnview/session/internal/git"
)

var (
	generatedNames   = strings.Fields("package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum packages.lock.json")
	generatedEndings = strings.Fields(".lock .lockb .min.js .min.css .js.map .css.map .pb.go _pb2.py .snap")
	generatedFolders = strings.Fields("vendor node_modules")
)

// generatedHead is how much of a file may say that a program has written it.
const generatedHead = 512

func saysGenerated(content []byte) bool {
	head := content[:min(len(content), generatedHead)]
	return bytes.Contains(head, []byte("@generated")) || bytes.Contains(head, []byte("DO NOT EDIT"))
}

func (r *reviewer) fileSaysGenerated(name string) bool {
	if info, err := r.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := r.root.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var head [generatedHead]byte
	size, _ := io.ReadFull(file, head[:]) // it may be shorter
	return saysGenerated(head[:size])
}

func hasGeneratedName(name string) bool {
	folders := strings.Split(path.Dir(name), "/")
	return slices.Contains(generatedNames, path.Base(name)) ||
		slices.ContainsFunc(generatedEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) ||
		slices.ContainsFunc(generatedFolders, func(folder string) bool { return slices.Contains(folders, folder) })
}

// markGenerated goes by the files' names, unless the project's attribute linguist-generated decides.
func (r *reviewer) markGenerated(ctx context.Context) {
	var names []string
	for _, f := range r.Files {
		f.Generated = f.Generated || hasGeneratedName(f.Name())
		names = append(names, f.Name())
	}
	if r.root == nil || len(names) == 0 {
		return
	}
	// It prints the path, the attribute and the value of each. Outside a repository it prints nothing.
	output, _ := git.Quiet(r.conversation.Folder).With("GIT_FLUSH=0").Feed(ctx, git.Input(names), "check-attr", "-z", "--stdin", "linguist-generated")
	for i, fields := range slices.Collect(slices.Chunk(strings.Split(output, "\x00"), 3)) {
		if len(fields) == 3 && i < len(r.Files) && fields[2] != "unspecified" {
			r.Files[i].Generated = fields[2] == "set" || fields[2] == "true"
		}
	}
}
