#!/usr/bin/env bash
# Runs each fuzz target for FUZZTIME, 30 seconds unless set.
set -euo pipefail
cd "$(dirname "$0")/.."
# Fyne's `ci` tag leaves out OpenGL, which the targets under ui do not need.
tags=ci${APP_TAGS:+,$APP_TAGS}
grep -rHo --include '*_test.go' '^func Fuzz[A-Za-z]*' . | while IFS=: read -r file declaration; do
	go test -tags "$tags" -run '^$' -fuzz "^${declaration#func }\$" -fuzztime "${FUZZTIME:-30s}" -fuzzminimizetime 50x "$(dirname "$file")"
done
