#!/usr/bin/env bash
# Fails if a program written against a release would no longer compile.
# A release's API is described from its commit, once, and kept with the tools.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
source scripts/common.sh
apidiff=$(go_tool golang.org/x/exp/cmd/apidiff "$apidiff_version")
export GOFLAGS="${GOFLAGS:-} -tags=ci"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# describe COMMIT FILE
describe() {
	# A shallow clone has to fetch the commit first.
	git cat-file -e "$1" 2>/dev/null || git fetch --quiet origin "$1"
	mkdir "$scratch/$1"
	git archive "$1" | tar -x -C "$scratch/$1"
	# These support our own tests, and are no part of the API.
	rm -r "$scratch/$1/fixtures/testkit" "$scratch/$1/ui/internal/uitest"
	(cd "$scratch/$1" && "$apidiff" -m -w "$scratch/description" turnview)
	mv "$scratch/description" "$2"
}

for release in "${releases[@]}"; do
	description=$TURNVIEW_TOOLS/api-$release-$(go env GOVERSION)
	[[ -s $description ]] || describe "$release" "$description"
	# apidiff exits 0 whatever it finds.
	if ! broken=$("$apidiff" -m -incompatible "$description" turnview 2>"$scratch/log"); then
		cat "$scratch/log" >&2
		exit 1
	fi
	if [[ -n $broken ]]; then
		say "these changes break the API of the release ${release:0:7}:"
		echo "$broken" >&2
		exit 1
	fi
done
