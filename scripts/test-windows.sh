#!/usr/bin/env bash
# Tests the zip in dist/: natively on Windows, and elsewhere under Wine.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
source scripts/common.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
folder=turnview-$(app_field Version)-windows-amd64
unzip -q "dist/$folder.zip" -d "$work"
app="$work/Tür and 語"
mv "$work/$folder" "$app"

# run_tests [RUNNER] runs them beside the programs, where the host looks for its ConPTY.
run_tests() {
	local package
	for package in ptyhost cmd/turnview-cli session/internal/keeper session/internal/adapter/install; do
		GOOS=windows go test -c -o "$app/package.test.exe" "./$package"
		(cd "$package" && "$@" "$app/package.test.exe" -test.v -test.timeout 15m)
	done
}

if [[ $(go env GOHOSTOS) == windows ]]; then
	run_tests
	exit
fi

export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
trap 'wineserver -k || true; wineserver -w; rm -rf "$work"' EXIT
unset DISPLAY WAYLAND_DISPLAY
wine winecfg -v win10 2>/dev/null
# Wine 8 lacks the library from which Go takes random numbers.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[[ -f $library ]] || x86_64-w64-mingw32-gcc -shared -x c -o "$library" - -ladvapi32 <<'SOURCE'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return RtlGenRandom(data, size); }
SOURCE

run_tests wine
wineserver -w # Wine keeps the display that it started with
TURNVIEW_TEST_APP=$app go test -tags ci,wine -count=1 -v ./cmd/turnview -run Wine
