package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// sweeping lists the programs whose arguments can name any code to run, or any file to destroy or send away.
var sweeping = strings.Fields(`
	sh bash zsh dash ash ksh csh tcsh fish nu busybox pwsh powershell cmd wsl
	python py pypy node nodejs deno bun tsx ts-node perl ruby irb php lua luajit tclsh expect rscript r julia java jshell groovy osascript
	ipython swift elixir erl ghci scala awk gawk mawk nawk sed gsed ed ex vi vim nvim emacs sqlite psql mysql mariadb gdb lldb valgrind cmake
	gfind gtimeout taskset dotenv cross-env caffeinate xcrun nix-shell sort uniq
	sudo doas su pkexec runas env xargs parallel find fd watch time timeout nice ionice nohup setsid stdbuf chroot unshare nsenter flock strace script
	xvfb-run npx bunx pnpx uvx pipx open xdg-open start tmux screen at crontab systemctl launchctl
	rm rmdir unlink shred dd truncate mv cp ln install tee tar unzip chmod chown chgrp mkfs mount kill pkill killall shutdown reboot
	ssh scp sftp rsync curl wget nc ncat socat`)

// sweepingSubcommands do what a sweeping program does. So does almost any that is called run or exec.
var sweepingSubcommands = []string{
	"go tool", "go env", "npm x", "pnpm dlx", "yarn dlx", "yarn node", "yarn workspace", "yarn workspaces", "uv tool", "nix shell", "nix develop", "gh api",
	"git config", "git clean", "git reset", "git rm", "git restore", "git checkout", "git push", "git rebase", "git bisect", "git submodule", "git branch", "git tag",
}

// runsTheProject lists the subcommands of that name which run nothing but what the project defines.
var runsTheProject = []string{"npm run", "pnpm run", "yarn run", "cargo run", "make run", "golangci-lint run", "vitest run"}

// toolboxes are the programs and subcommands that do so many things that a rule is offered only with the word after them.
var toolboxes = []string{
	"git", "git stash", "git worktree", "git remote", "go", "go mod", "npm", "npm run", "npm run-script", "pnpm", "pnpm run", "yarn", "yarn run",
	"make", "just", "mvn", "gradle", "gradlew", "cargo", "rustup", "pip", "uv", "uv pip", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda", "mamba", "micromamba",
	"bundle", "gem", "mise", "nix", "direnv", "dotnet", "stack", "mix", "dart", "zig", "terraform", "apt", "apt-get", "brew",
}

// deepToolboxes have subcommands under subcommands, so that all their leading words are offered, and only if there are several.
var deepToolboxes = strings.Fields("gh docker docker-compose podman kubectl helm aws gcloud az")

// takeOperands have no subcommands, so the word after them is offered in no rule.
var takeOperands = strings.Fields("cat cut diff echo file grep head ls mkdir pytest rg stat tail touch tr wc which")

var (
	subcommand = regexp.MustCompile(`^[a-z][a-z0-9:_-]*$`)
	// versionOrExtension ends names such as python3.12 and node.exe.
	versionOrExtension = regexp.MustCompile(`(\d[\d.]*t?)?(\.exe|\.cmd|\.bat)?$`)
)

// programName is what a program is known by, wherever it is and whatever its version.
func programName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	return versionOrExtension.ReplaceAllString(name, "")
}

func isSweeping(program string) bool { return slices.Contains(sweeping, programName(program)) }

// offer returns the rules that would let a line through, beside those that there are. It returns none if some command gets no offer.
func offer(existing []Rule, line string) (offered []Rule) {
	commands, _ := commandsIn(line)
	for _, c := range commands {
		if slices.ContainsFunc(slices.Concat(existing, offered), func(r Rule) bool { return r.covers(c) }) {
			continue
		}
		rule := ruleFor(c)
		if rule == nil {
			return nil
		}
		offered = append(offered, rule)
	}
	if _, err := ParseRules(join(offered)); err != nil {
		return nil
	}
	return offered
}

func ruleFor(c command) Rule {
	name := programName(c.words[0])
	switch {
	case isSweeping(name):
		return nil
	case slices.Contains(takeOperands, name):
		return c.words[:1]
	case name == "cd" || name == "pushd":
		// The folder decides what the commands after it run.
		if len(c.words) != 2 || !c.whole || !isOperand(c.words[1]) || strings.Contains(c.words[1], "..") {
			return nil
		}
		return c.words
	default:
		return withSubcommands(name, c.words)
	}
}

// withSubcommands returns as many of a command's words as it takes to name one thing that its program does.
func withSubcommands(name string, words []string) Rule {
	deep := slices.Contains(deepToolboxes, name)
	taken := 1
	for taken < len(words) && subcommand.MatchString(words[taken]) && (taken == 1 || deep || slices.Contains(toolboxes, name)) {
		word := words[taken]
		name += " " + word
		runsAnything := (word == "run" || word == "exec") && !slices.Contains(runsTheProject, name)
		if runsAnything || slices.Contains(sweepingSubcommands, name) {
			return nil
		}
		taken++
	}
	if slices.Contains(toolboxes, name) || deep && taken < 3 {
		return nil
	}
	return words[:taken]
}
