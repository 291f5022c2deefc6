package demo

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"turnview/session/agent"
)

// TourPrompt asks the demo for a turn with every kind of content.
const TourPrompt = "Give me the tour"

//go:embed tour.md
var tourAnswer string

const (
	tourThinking = "The horn sounds on clear nights, so a comparison is probably the wrong way round.\n\n" +
		"I will run the tests to see, change the check, and run them again."
	tourFailure = "\x1b[31m--- FAIL: TestFog\x1b[0m (0.00s)\n    horn_test.go:14: visibility 0.4: \x1b[1msilent\x1b[0m, want a blast\n"
	tourDiff    = "@@ -7,3 +7,3 @@\n func ShouldSound(visibility float64) bool {\n" +
		"-\treturn visibility > 2.0 // nautical miles\n+\treturn visibility < 2.0 // nautical miles\n }\n"
)

func wantsTour(prompt string) bool {
	prompt = strings.Trim(prompt, " \n.!")
	return strings.EqualFold(prompt, TourPrompt) || strings.EqualFold(prompt, "tour")
}

func tourEvents() (events []agent.Event) {
	for piece := range pieces(tourThinking) {
		events = append(events, agent.Event{Kind: agent.Thinking, Text: piece})
	}
	events = append(events,
		agent.Event{Kind: agent.ToolStarted, Item: "1", Tool: "bash", Action: agent.Commanding, Text: "go test ./horn"},
		agent.Event{Kind: agent.ToolEnded, Item: "1", Text: tourFailure, Failed: true, ExitStatus: 1},
		agent.Event{Kind: agent.ToolStarted, Item: "2", Tool: "edit", Action: agent.Editing, Text: "horn/horn.go"},
		agent.Event{Kind: agent.ToolEnded, Item: "2", Text: tourDiff, Diff: true},
		agent.Event{Kind: agent.ToolStarted, Item: "3", Tool: "bash", Action: agent.Commanding, Text: "go test -v ./horn"},
	)
	var output string
	for hour := range 24 {
		line := fmt.Sprintf("\x1b[32m--- PASS\x1b[0m: TestWatch/%02d:00 (0.00s)\n", hour)
		events, output = append(events, agent.Event{Kind: agent.ToolOutput, Item: "3", Text: line}), output+line
	}
	events = append(events, agent.Event{Kind: agent.ToolEnded, Item: "3", Text: output})
	for piece := range pieces(tourAnswer) {
		events = append(events, agent.Event{Kind: agent.Answer, Text: piece})
	}
	return events
}

func runTour(ctx context.Context, turn agent.Turn) error {
	for _, event := range tourEvents() {
		if !pause(ctx, turn.Cancel, pieceDelay) {
			return agent.ErrCancelled
		}
		turn.Emit(event)
	}
	return nil
}
