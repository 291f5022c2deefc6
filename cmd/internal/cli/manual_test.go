//go:build unix

package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

var (
	roffFont      = regexp.MustCompile(`\\f[BIPR]`)
	manualEntry   = regexp.MustCompile(`(?m)^\.TP\n(\w+)(.*)$`)
	manualWord    = regexp.MustCompile(`[\w-]+`)
	listedCommand = regexp.MustCompile(`(?m)^  (\w[\w-]*) +[A-Z]`)
	listedOption  = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
)

// readManual returns the words of the man page's OPTIONS, and those of each command's synopses.
func readManual(t *testing.T) (options []string, synopses map[string][]string) {
	source, err := os.ReadFile("../../../assets/turnview.1")
	testkit.Check(t, err)
	text := strings.ReplaceAll(roffFont.ReplaceAllString(string(source), ""), `\-`, "-")
	section := func(name string) string {
		_, rest, _ := strings.Cut(text, "\n.SH "+name+"\n")
		body, _, _ := strings.Cut(rest, "\n.SH ")
		return body
	}
	options = manualWord.FindAllString(section("OPTIONS"), -1)
	synopses = map[string][]string{}
	for _, entry := range manualEntry.FindAllStringSubmatch(section("COMMANDS"), -1) {
		words := slices.Concat(synopses[entry[1]], manualWord.FindAllString(entry[1]+entry[2], -1))
		if slices.Contains(words, "OPTIONS") {
			words = append(words, options...)
		}
		synopses[entry[1]] = words
	}
	return options, synopses
}

// listedInHelp returns the subcommands and options that a command's help lists, less the help option that all have.
func listedInHelp(t *testing.T, home *testkit.Home, command ...string) (commands, options []string) {
	help, err := home.Command("", self(t), append(command, "--help")...).Output()
	testkit.Check(t, err)
	usage, flags, found := strings.Cut(string(help), "\nFlags:\n")
	if !found {
		t.Fatalf("the help of %q lists no options:\n%s", command, help)
	}
	_, list, _ := strings.Cut(usage, "\nAvailable Commands:\n")
	for _, match := range listedCommand.FindAllStringSubmatch(list, -1) {
		commands = append(commands, match[1])
	}
	for _, match := range listedOption.FindAllStringSubmatch(flags, -1) {
		if match[2] != "--help" {
			options = append(options, strings.Fields(match[1]+" "+match[2])...)
		}
	}
	return commands, options
}

func TestManPageHasEveryCommandAndOption(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	general, synopses := readManual(t)
	want := func(place string, has, wanted []string) {
		for _, word := range wanted {
			if !slices.Contains(has, word) {
				t.Errorf("assets/turnview.1 lacks %s in %s", word, place)
			}
		}
	}
	commands, options := listedInHelp(t, home)
	if len(commands) == 0 || len(options) == 0 {
		t.Fatalf("found the commands %q and the options %q in the help", commands, options)
	}
	want("OPTIONS", general, options)
	for _, command := range commands {
		inner, options := listedInHelp(t, home, command)
		for _, name := range inner {
			_, more := listedInHelp(t, home, command, name)
			options = append(options, more...)
		}
		want("the synopsis of "+command, synopses[command], slices.Concat([]string{command}, inner, options))
	}
}
