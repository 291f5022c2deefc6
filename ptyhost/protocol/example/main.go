// Command example counts in a Block that has already scrolled up. Run it under
// a terminal that speaks OSC 9002:
//
//	turnview capture -- go run ./ptyhost/protocol/example
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"turnview/ptyhost/protocol"
)

const steps = 3

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "example:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	// Without raw mode the terminal's replies would be echoed and held back.
	mode, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return fmt.Errorf("stdin must be a terminal: %w", err)
	}
	defer func() { err = errors.Join(err, term.Restore(int(os.Stdin.Fd()), mode)) }()

	client := protocol.NewClient(os.Stdin, os.Stdout)
	negotiation, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	offer, err := client.Negotiate(negotiation)
	if err != nil {
		return err
	}
	return work(client, offer.Richest())
}

func work(client *protocol.Client, kind protocol.ContentType) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	job, err := client.Open(ctx)
	if err != nil {
		return err
	}
	progress := func(done int) protocol.Content {
		text := fmt.Sprintf("%d of %d done", done, steps)
		return protocol.Styled(protocol.Span{Text: text, Style: protocol.Style{Bold: true}}).As(kind)
	}
	heading, err := job.Append("heading", progress(0))
	if err != nil {
		return err
	}
	log, err := job.Append("log", protocol.Plain(""))
	if err != nil {
		return err
	}
	for step := 1; step <= steps; step++ {
		time.Sleep(200 * time.Millisecond)
		line := protocol.Plain(fmt.Sprintf("step %d\n", step))
		if err := errors.Join(log.Extend(line), heading.Update(progress(step))); err != nil {
			return err
		}
	}
	return job.Close(ctx)
}
