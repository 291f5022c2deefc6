#!/usr/bin/env bash
# Runs every static check. `make lint` installs the tools first.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/versions.sh
source scripts/versions.sh
PATH=${TURNVIEW_TOOLS:?run this through make}/node/bin:$PATH

go mod tidy -diff
go vet -tags ci ./...
GOOS=darwin go vet ./ptyhost/... ./session/... ./cmd/internal/... ./cmd/turnview-cli
GOOS=windows go build -o /dev/null ./cmd/turnview-cli
"$TURNVIEW_TOOLS/golangci-lint-$golangci_version/golangci-lint" run
shellcheck -x .ci/run scripts/*.sh

# The extension is checked against the types of each Pi, from a folder that sees them.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for version in "${pi_versions[@]}"; do
	ln -sfn "$TURNVIEW_TOOLS/pi-$version/node_modules" "$scratch/node_modules"
	cp assets/pi-extension.ts "$scratch/pi-extension.mts"
	(cd "$scratch" && "$TURNVIEW_TOOLS/typescript-$typescript_version/node_modules/.bin/tsc" \
		--noEmit --strict --skipLibCheck --module nodenext --target es2022 --types node pi-extension.mts)
done
