package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session"
)

// inputDelay is how long stdin waits for a silent program. Input that came
// before the program had set its mode would be echoed, and long lines cut.
const inputDelay = time.Second

var sizePattern = regexp.MustCompile(`^([1-9]\d{0,3})x([1-9]\d{0,3})$`)

func captureCommand() *cobra.Command {
	var size string
	var asRows, asJSON, region bool
	command := &cobra.Command{
		Use:   "capture [--size 80x24] [--rows | --json] [--region] -- CMD…",
		Short: "Run a program under the window's terminal, and print its history",
		Long: "Run a program under the window's terminal, with no window, and print its history when it exits.\n" +
			"Stdin is forwarded, but not its end. The exit status is 0 if the program's is, else 1.",
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, program []string) error {
			dimensions := sizePattern.FindStringSubmatch(size)
			if dimensions == nil {
				return fmt.Errorf("--size %q is not COLUMNSxROWS, each from 1 to 9999, as in 80x24", size)
			}
			if len(program) == 0 {
				return errors.New("capture needs a command, as in: capture -- ls -l")
			}
			cols, _ := strconv.Atoi(dimensions[1])
			rows, _ := strconv.Atoi(dimensions[2])
			h := history.New(cols, rows, history.DefaultLimit)
			exit, err := capture(program, h, region)
			if err != nil {
				return err
			}
			switch {
			case asJSON:
				err = printJSON(exit, h)
			case asRows:
				_, err = fmt.Println(strings.Join(h.Screens(), "\n"))
			default:
				_, err = fmt.Print(h.Text())
			}
			if err = errors.Join(err, exit.Err); err != nil {
				fmt.Fprintln(os.Stderr, "turnview:", err)
			}
			if err != nil || exit.Code != 0 {
				return exitStatus(session.ExitFailed)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&size, "size", "80x24", "the terminal's columns and rows")
	flags.BoolVar(&asRows, "rows", false, "print wrapped rows")
	flags.BoolVar(&asJSON, "json", false, "print the exit code, the text and every Block as JSON")
	flags.BoolVar(&region, "region", false, regionHelp)
	command.MarkFlagsMutuallyExclusive("rows", "json")
	return command
}

func capture(program []string, h *history.History, region bool) (ptyhost.Exit, error) {
	ctx, stop := untilSignal()
	defer stop()
	spoke := make(chan struct{})
	host, err := ptyhost.Start(ptyhost.Config{Command: program, History: h, Region: region, OnChange: sync.OnceFunc(func() { close(spoke) })})
	if err != nil {
		return ptyhost.Exit{}, err
	}
	defer context.AfterFunc(ctx, host.Disconnect)()
	go func() {
		select {
		case <-spoke:
		case <-time.After(inputDelay):
		}
		_, _ = io.Copy(hostInput{host}, os.Stdin) // neither its end nor the program's concerns the other
	}()
	return host.Wait(), nil
}

type hostInput struct{ host *ptyhost.Host }

func (in hostInput) Write(p []byte) (int, error) { return len(p), in.host.Send(bytes.Clone(p)) }

type capturedBlock struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Text string `json:"text"`
}

type capturedContext struct {
	ID     string          `json:"id"`
	Blocks []capturedBlock `json:"blocks"`
}

type captured struct {
	ExitCode int               `json:"exit_code"`
	Text     string            `json:"text"`
	Contexts []capturedContext `json:"contexts"`
}

func printJSON(exit ptyhost.Exit, h *history.History) error {
	blocks := map[string][]capturedBlock{}
	for _, b := range h.Blocks() {
		blocks[b.Context] = append(blocks[b.Context], capturedBlock{b.ID, string(b.Type), b.Text})
	}
	result := captured{ExitCode: exit.Code, Text: h.Text(), Contexts: []capturedContext{}}
	for _, id := range exit.Contexts {
		result.Contexts = append(result.Contexts, capturedContext{id, append([]capturedBlock{}, blocks[id]...)})
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
