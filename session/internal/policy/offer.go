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
	awk gawk mawk sed ed ex vi vim nvim emacs sqlite psql mysql gdb lldb
	sudo doas su pkexec runas env xargs parallel find fd watch time timeout nice ionice nohup setsid stdbuf chroot unshare nsenter flock strace script
	xvfb-run npx bunx pnpx uvx pipx open xdg-open start tmux screen at crontab systemctl launchctl
	rm rmdir unlink shred dd truncate mv cp ln install tee tar unzip chmod chown chgrp mkfs mount kill pkill killall shutdown reboot
	ssh scp sftp rsync curl wget nc ncat socat`)

// sweepingSubcommands do what a sweeping program does.
var sweepingSubcommands = []string{
	"go run", "go tool", "go env", "npm exec", "npm x", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "yarn node", "uv run", "uv tool",
	"poetry run", "pipenv run", "pdm run", "hatch run", "pixi run", "conda run", "mamba run", "micromamba run", "bundle exec", "mise exec",
	"nix run", "nix shell", "nix develop", "direnv exec", "docker run", "docker exec", "docker compose", "podman run", "podman exec", "kubectl exec",
	"git config", "git clean", "git reset", "git rm", "git restore", "git checkout", "git push", "git rebase", "git bisect", "git submodule", "gh api",
}

// toolboxes do so many things that only one of their subcommands is offered.
var toolboxes = strings.Fields(`git gh go npm pnpm yarn cargo rustup pip uv poetry pipenv pdm hatch pixi conda mamba micromamba bundle gem mise nix
	direnv dotnet docker podman kubectl helm terraform aws gcloud az apt apt-get brew`)

// takeOperands have no subcommands, so the word after them is offered in no rule.
var takeOperands = strings.Fields("cat cut diff echo file grep head ls mkdir pytest rg sort stat tail touch tr tree uniq wc which")

var (
	subcommand = regexp.MustCompile(`^[a-z][a-z0-9:_-]*$`)
	// versionOrExtension ends names such as python3.12 and node.exe.
	versionOrExtension = regexp.MustCompile(`[\d.]*(\.exe|\.cmd|\.bat)?$`)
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
	isSubcommand := func(i int) bool { return i < len(c.words) && subcommand.MatchString(c.words[i]) }
	switch {
	case isSweeping(name):
		return nil
	case name == "cd" || name == "pushd":
		// The folder decides what the commands after it run.
		if len(c.words) != 2 || !c.whole || !isOperand(c.words[1]) {
			return nil
		}
		return c.words
	case !isSubcommand(1) && slices.Contains(toolboxes, name):
		return nil
	case !isSubcommand(1), slices.Contains(takeOperands, name):
		return c.words[:1]
	case slices.Contains(sweepingSubcommands, name+" "+c.words[1]):
		return nil
	case c.words[1] != "run" || !slices.Contains([]string{"npm", "pnpm", "yarn"}, name):
		return c.words[:2]
	case isSubcommand(2):
		return c.words[:3]
	default:
		return nil
	}
}
