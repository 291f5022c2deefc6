#!/usr/bin/env bash
# Runs every static check. `make lint` installs the tools first.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
source scripts/common.sh
PATH=${TURNVIEW_TOOLS:?run this through make}/node/bin:$PATH

go mod tidy -diff
go vet -tags ci ./...
GOOS=windows go vet -tags ci ./...
# Fyne's app package, which only cmd/turnview imports, needs cgo on macOS.
go list -tags ci ./... | grep -vx turnview/cmd/turnview | GOOS=darwin xargs go vet -tags ci
linter=$(go_tool github.com/golangci/golangci-lint/v2/cmd/golangci-lint "$golangci_version")
"$linter" run
GOOS=windows "$linter" run ./ptyhost/... ./session/... ./cmd/turnview-cli ./ui/...
"$(go_tool github.com/rhysd/actionlint/cmd/actionlint "$actionlint_version")" .github/workflows/*.yml
shellcheck -x .ci/run scripts/*.sh
scripts/check-api.sh

# The extension is checked against the types of each Pi, from a folder that sees them. The plugin needs only Node's.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for version in "${pi_versions[@]}"; do
	ln -sfn "$TURNVIEW_TOOLS/pi-$version/node_modules" "$scratch/node_modules"
	cp assets/pi-extension.ts "$scratch/pi-extension.mts"
	cp session/internal/registry/opencode-gate.ts "$scratch/opencode-gate.mts"
	(cd "$scratch" && "$TURNVIEW_TOOLS/typescript-$typescript_version/node_modules/.bin/tsc" \
		--noEmit --strict --skipLibCheck --module nodenext --target es2022 --types node pi-extension.mts opencode-gate.mts)
done
