#!/usr/bin/env bash
# Runs each fuzz target for FUZZTIME, 30 seconds unless set.
set -euo pipefail
cd "$(dirname "$0")/.."
grep -rHo --include '*_test.go' '^func Fuzz[A-Za-z]*' . | while IFS=: read -r file declaration; do
	go test -run '^$' -fuzz "^${declaration#func }\$" -fuzztime "${FUZZTIME:-30s}" -fuzzminimizetime 50x "$(dirname "$file")"
done
