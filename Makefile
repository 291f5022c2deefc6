# Tools that only tests need live outside the checkout, shared by all clones.
export TURNVIEW_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/turnview-tools

# No path of the builder's goes into a package, and with the flag everywhere all targets share one build cache.
export GOFLAGS += -trimpath

# Without no_animations, the blinking cursor repaints the whole window all day.
# Without no_metadata, Fyne reads any FyneApp.toml that it finds nearby.
export APP_TAGS := migrated_fynedo,no_animations,no_metadata
# Fyne's `ci` tag leaves out OpenGL, which saves minutes of compiling.
TEST_TAGS := ci,$(APP_TAGS)
# These packages start no goroutine, and their property tests take up to ten times as long under the race detector.
SEQUENTIAL := ptyhost/history ptyhost/vt session/transcript
# The real agents keep two cores busy, so this package runs alone. The others mostly wait, and run two at a time, the longest first.
BUSY := cmd/internal/cli
# SQLite's translated C keeps its data outside Go's heap, so watching it finds nothing and makes every query many times slower.
# Leave no other package out like this: one that uses a generic type of sync's causes false reports elsewhere.
RACE := -race -gcflags=modernc.org/sqlite/lib=-race=false
# A program under the race detector would otherwise wait for a second before it exits.
export GORACE := atexit_sleep_ms=0

.PHONY: build run install uninstall package package-windows test check test-windows live-check lint bench soak fuzz tools clean

build:
	@scripts/setup.sh build
	go build -tags $(APP_TAGS) -o bin/turnview ./cmd/turnview
	CGO_ENABLED=0 go build -o bin/turnview-cli ./cmd/turnview-cli

run: build
	bin/turnview $(ARGS)

# These two take PREFIX, which is ~/.local unless set.
install:
	@scripts/setup.sh build
	scripts/package.sh install

uninstall:
	scripts/install.sh --uninstall

package:
	@scripts/setup.sh build
	scripts/package.sh $$(go env GOOS)

package-windows:
	@scripts/setup.sh windows
	scripts/package.sh windows

test: build lint package
	go test -count=1 $(addprefix ./,$(SEQUENTIAL))
	go test -tags $(TEST_TAGS) -c -o bin/cli.test ./$(BUSY)
	go test $(RACE) -tags $(TEST_TAGS) -count=1 -parallel 3 -timeout 45m ./$(BUSY) -args -plain "$(CURDIR)/bin/cli.test"
	go test $(RACE) -tags $(TEST_TAGS) -count=1 -p 2 -parallel 3 -timeout 20m ./ui \
		$$(go list -tags $(TEST_TAGS) ./... | grep -vx $(addprefix -e turnview/,$(SEQUENTIAL) $(BUSY) ui))

# Lint, and the tests that need no agent and no display.
check: lint
	go test -short -tags $(TEST_TAGS) -count=1 -p 3 -parallel 4 -timeout 10m $$(go list -tags $(TEST_TAGS) ./... | grep -vx turnview/cmd/turnview)

# Under Wine, unless this is Windows.
test-windows: package-windows
	@scripts/setup.sh wine
	scripts/test-windows.sh

# For a signed-in person, never for CI: it spends their allowance. AGENT is pi or codex; ARGS takes --model and --effort.
live-check:
	go test -tags live -count=1 -timeout 20m -v ./cmd/internal/cli -run '^TestLive$$' -args -record "$(CURDIR)/live-check-$(AGENT).md" -- --agent "$(AGENT)" $(ARGS)

lint: tools
	scripts/lint.sh

# Beside the peers, under Xvfb. BENCH picks some by name.
bench: build
	@scripts/setup.sh bench
	go build -tags bench,$(APP_TAGS) -o bin/bench-peer ./ui/internal/bench/peer
	go test -tags bench,$(TEST_TAGS) -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 60m -p 1 ./ui/internal/bench ./session/internal/workspace

# What `make test` does briefly, at full length. SEED repeats the choices of an earlier run's random kills.
soak: tools
	go test -tags $(TEST_TAGS) -count=1 -timeout 60m -v -run '^TestSoak$$' ./ui -args -turns 5000
	go test -count=1 -timeout 60m -v -run '^TestKills$$' ./cmd/internal/cli -args -kills 500
	go test -tags $(TEST_TAGS) -count=1 -timeout 60m -v -run '^TestRandomKills$$' ./ui -args -kills 2000 -seed $(or $(SEED),0)

fuzz:
	scripts/fuzz.sh

tools:
	@scripts/setup.sh test

clean:
	rm -rf bin dist
