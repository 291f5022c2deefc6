#!/usr/bin/env bash
# Writes the packages for "linux", "windows" or "darwin" into dist/. With "install" it installs the Linux files instead.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
source scripts/common.sh
umask 022

name=$(app_field Name) id=$(app_field ID) version=$(app_field Version) arch=$(go env GOARCH)
checkout=$PWD
stage=$(mktemp -d)
trap 'rm -rf "$stage" cmd/*/rsrc_windows_*.syso' EXIT

# build FOLDER [LINKER FLAGS OF THE WINDOW]
build() {
	mkdir -p "$1"
	CGO_ENABLED=1 go build -tags "${APP_TAGS:?run this through make}" -ldflags "-s -w ${2:-}" -o "$1" ./cmd/turnview
	CGO_ENABLED=0 go build -ldflags '-s -w' -o "$1" ./cmd/turnview-cli
}

# licences prints ours, Go's, and those of the modules, fonts and C code that are built in.
licences() {
	cat LICENSE
	{
		echo "Go $(go env GOROOT)"
		CGO_ENABLED=1 go list -tags "$APP_TAGS" -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/turnview | sort -u
	} | while read -r module folder; do
		find "$folder" -maxdepth 3 -type f \( -iname 'LICEN[CS]E*' -o -name 'COPYING*' -o -path '*/gofont/ttfs/README' \) ! -name '*.go' ! -path '*/testdata/*' | sort | while read -r file; do
			printf '\n\n==== %s: %s ====\n\n' "$module" "${file#"$folder"/}"
			cat "$file"
		done
	done
}

# put FILE takes the content from stdin.
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }

# add_docs FOLDER copies the manual with its pictures, laid out as here so that the links between its pages work.
add_docs() {
	mkdir -p "$1"
	cp -R README.md CHANGELOG.md docs "$1"
}

stage_linux() {
	local share=$1/share field program entry
	build "$1/bin"
	entry=$(<assets/turnview.desktop)
	for field in Name GenericName Comment ID; do
		entry=${entry//@$field@/"$(app_field $field)"}
	done
	put "$share/applications/$id.desktop" <<<"$entry"
	put "$share/icons/hicolor/256x256/apps/$id.png" <assets/icon.png
	put "$share/icons/hicolor/scalable/apps/$id.svg" <assets/icon.svg
	for program in turnview turnview-cli; do
		"$1/bin/$program" completion bash | put "$share/bash-completion/completions/$program"
		"$1/bin/$program" completion zsh | put "$share/zsh/site-functions/_$program"
		"$1/bin/$program" completion fish | put "$share/fish/vendor_completions.d/$program.fish"
		put "$share/man/man1/$program.1" <assets/turnview.1
	done
	licences | put "$share/doc/turnview/copyright"
	add_docs "$share/doc/turnview"
	cp scripts/install.sh "$1"
}

package_linux() {
	local folder=turnview-$version-linux-$arch nfpm glibc
	nfpm=$(go_tool github.com/goreleaser/nfpm/v2/cmd/nfpm "$nfpm_version")
	stage_linux "$stage/$folder"
	tar -C "$stage" --owner=0 --group=0 --sort=name -czf "dist/$folder.tar.gz" "$folder"
	(
		cd "$stage/$folder"
		mv share/zsh/site-functions share/zsh/vendor-completions # where Debian's zsh looks
		gzip -9n share/man/man1/*.1
		glibc=$(objdump -p bin/turnview | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -1)
		ARCH=$arch VERSION=$version GLIBC=${glibc#GLIBC_} "$nfpm" package -f "$checkout/scripts/nfpm.yaml" -t "$checkout/dist/turnview_${version}_$arch.deb" >/dev/null
	)
}

# add_conpty FOLDER takes Microsoft's ConPTY out of their node-pty package.
add_conpty() {
	local archive=$TURNVIEW_TOOLS/node-pty-$node_pty_version.tgz
	[[ -f $archive ]] || (cd "$TURNVIEW_TOOLS" && npm pack --silent --no-update-notifier "node-pty@$node_pty_version" >/dev/null)
	if [[ $(sha512sum <"$archive") != "$node_pty_sha512 "* ]]; then
		say "$archive is not the file that scripts/versions.sh names; remove it and try again"
		exit 1
	fi
	tar -C "$stage" -xz <"$archive"
	cp "$stage"/package/prebuilds/win32-x64/conpty/{conpty.dll,OpenConsole.exe} "$1"
	cp "$stage/package/LICENSE" "$1/LICENSE-conpty.txt"
}

package_windows() {
	local folder=turnview-$version-windows-amd64 winres program
	winres=$(go_tool github.com/tc-hib/go-winres "$winres_version")
	for program in turnview:gui turnview-cli:cli; do
		"$winres" simply --arch amd64 --out "cmd/${program%:*}/rsrc" --manifest "${program#*:}" --icon assets/icon.png \
			--product-name "$name" --file-description "$name" --original-filename "${program%:*}.exe" --product-version "$version" --file-version "$version"
	done
	[[ $(go env GOHOSTOS) == windows ]] || export CC=x86_64-w64-mingw32-gcc
	export GOOS=windows GOARCH=amd64
	build "$stage/$folder" -H=windowsgui
	add_conpty "$stage/$folder"
	licences >"$stage/$folder/LICENSE.txt"
	add_docs "$stage/$folder"
	archive "$folder.zip" "$folder"
}

# Fyne gets finished programs and a copy of FyneApp.toml, since it would compile everything again and count up the build number.
package_darwin() {
	local fyne
	fyne=$(go_tool fyne.io/tools/cmd/fyne "$fyne_tools_version")
	build "$stage/programs"
	cp FyneApp.toml app.go "$stage" # it wants to see some Go
	(cd "$stage" && "$fyne" package --os darwin --executable "$stage/programs/turnview" --icon "$checkout/assets/icon.png")
	cp "$stage/programs/turnview-cli" "$stage/$name.app/Contents/MacOS"
	licences >"$stage/$name.app/Contents/Resources/LICENSE.txt"
	add_docs "$stage/$name.app/Contents/Resources"
	codesign --force --deep --sign - "$stage/$name.app" # Apple silicon runs nothing unsigned
	archive "turnview-$version-macos-$arch.zip" "$name.app"
	rm -rf "dist/$name.app"
	cp -R "$stage/$name.app" dist
}

# archive ZIP FOLDER
archive() {
	rm -f "dist/$1"
	if command -v zip >/dev/null; then
		(cd "$stage" && zip -qr "$checkout/dist/$1" "$2")
	else
		(cd "$stage" && 7z a -bso0 "$checkout/dist/$1" "$2")
	fi
}

write_checksums() {
	local sum=(sha256sum)
	command -v sha256sum >/dev/null || sum=(shasum -a 256)
	(cd dist && "${sum[@]}" turnview[-_]*.* >SHA256SUMS && cat SHA256SUMS)
}

case ${1:-} in
linux | windows | darwin)
	mkdir -p dist "$TURNVIEW_TOOLS"
	"package_$1"
	write_checksums
	;;
install)
	[[ $(go env GOOS) == linux ]] || { say "this is for Linux; docs/install.md has the other systems"; exit 1; }
	stage_linux "$stage"
	"$stage/install.sh"
	;;
*)
	say "usage: $0 linux|windows|darwin|install"
	exit 2
	;;
esac
