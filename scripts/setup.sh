#!/usr/bin/env bash
# Installs what is missing to build Turnview ("build"), to test it too ("test"), or for "bench", "windows" or "wine".
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
source scripts/common.sh

build_packages=(gcc libc6-dev pkg-config libgl-dev libegl-dev libgl1-mesa-dri libx11-dev libxcursor-dev libxrandr-dev
	libxinerama-dev libxi-dev libxxf86vm-dev libwayland-dev libxkbcommon-dev)
test_packages=(xvfb openbox xdotool xclip git shellcheck fonts-dejavu-core fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji
	desktop-file-utils libglib2.0-bin x11-utils sway wtype wl-clipboard tmux xterm vim less procps dbus dbus-x11
	fcitx5 fcitx5-pinyin fcitx5-hangul x11-xkb-utils xdg-desktop-portal xdg-desktop-portal-gtk)
windows_packages=(gcc-mingw-w64-x86-64 zip)

install_packages() {
	if ! command -v dpkg-query >/dev/null; then
		say "this is not Debian or Ubuntu, so install the prerequisites in docs/install.md yourself"
		return
	fi
	local package missing=() as_root=()
	for package in "$@"; do
		dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	say "installing missing system packages with apt-get: ${missing[*]}"
	if ((EUID != 0)); then
		command -v sudo >/dev/null || { say "that needs root, and there is no sudo; install them as root and try again"; exit 1; }
		as_root=(sudo)
	fi
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

runs_pi() {
	"$1" -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2219 ? 0 : 1)' 2>/dev/null
}

# Pi needs a newer Node than Debian has. The person's own comes first, then
# conda-forge's, and the npm package of that name is the last resort.
install_node() {
	local home=$TURNVIEW_TOOLS/node own
	runs_pi "$home/bin/node" && return
	rm -rf "$home"
	if own=$(command -v node) && runs_pi "$own"; then
		mkdir -p "$home/bin"
		ln -s "$("$own" -p process.execPath)" "$home/bin/node"
	elif command -v micromamba >/dev/null; then
		say "installing Node.js $node_version from conda-forge into $home"
		micromamba create -q -y -p "$home" -c conda-forge "nodejs=$node_version"
	else
		command -v npm >/dev/null || install_packages npm
		say "installing Node.js $node_version with npm into $home"
		local package
		package=node-linux-$(node -p process.arch)
		npm_install "$home" "$package@$node_version"
		ln -s "node_modules/$package/bin" "$home/bin"
	fi
}

npm_install() { npm install --prefix "$1" --no-audit --no-fund --no-update-notifier --ignore-scripts --loglevel error "$2"; }

# install_from_npm FOLDER PROGRAM PACKAGE
install_from_npm() {
	[[ -x $TURNVIEW_TOOLS/$1/node_modules/.bin/$2 ]] && return
	command -v npm >/dev/null || install_packages npm
	say "installing $3 into $TURNVIEW_TOOLS/$1"
	npm_install "$TURNVIEW_TOOLS/$1" "$3"
}

# install_program FOLDER PACKAGE VERSION PATH-IN-PACKAGE
install_program() {
	local link=$TURNVIEW_TOOLS/$1/bin/${4##*/}
	[[ -x $link ]] && return
	command -v npm >/dev/null || install_packages npm
	say "installing $2@$3 into $TURNVIEW_TOOLS/$1"
	npm_install "$TURNVIEW_TOOLS/$1" "$2@$3"
	mkdir -p "$TURNVIEW_TOOLS/$1/bin"
	ln -sf "../node_modules/$2/$4" "$link"
}

install_tools() {
	: "${TURNVIEW_TOOLS:?run this through make}"
	mkdir -p "$TURNVIEW_TOOLS"
	install_node
	PATH=$TURNVIEW_TOOLS/node/bin:$PATH
	local version
	for version in "${pi_versions[@]}"; do
		install_from_npm "pi-$version" pi "@earendil-works/pi-coding-agent@$version"
	done
	install_from_npm "codex-$codex_version" codex "@openai/codex@$codex_version"
	install_from_npm "codex-acp-$codex_acp_version" codex-acp "@zed-industries/codex-acp@$codex_acp_version"
	# The main packages of Claude Code and OpenCode only have a script that fetches the program, which is in its makers' package for each platform.
	local platform
	platform=linux-$(node -p process.arch)
	install_program "claude-$claude_version" "@anthropic-ai/claude-code-$platform" "$claude_version" claude
	install_program "opencode-$opencode_version" "opencode-$platform" "$opencode_version" bin/opencode
	install_from_npm "gemini-$gemini_version" gemini "@google/gemini-cli@$gemini_version"
	install_from_npm "codex-acp-$new_codex_acp_version" codex-acp "@agentclientprotocol/codex-acp@$new_codex_acp_version"
	install_from_npm "claude-agent-acp-$claude_acp_version" claude-agent-acp "@agentclientprotocol/claude-agent-acp@$claude_acp_version"
	install_from_npm "typescript-$typescript_version" tsc "typescript@$typescript_version"
}

case ${1:-} in
build) install_packages "${build_packages[@]}" ;;
windows)
	install_packages "${windows_packages[@]}"
	command -v npm >/dev/null || install_packages npm
	;;
wine) install_packages "${test_packages[@]}" wine wine64 libgl1-mesa-dri unzip ;;
bench)
	install_packages "${test_packages[@]}" alacritty kitty
	install_tools
	;;
test)
	install_packages "${build_packages[@]}" "${test_packages[@]}"
	install_tools
	;;
*)
	say "usage: $0 build|test|bench|windows|wine"
	exit 2
	;;
esac
