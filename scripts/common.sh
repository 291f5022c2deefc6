# shellcheck shell=bash disable=SC2034
# What the scripts share. They run at the top of the checkout.
# shellcheck source=scripts/versions.sh
source scripts/versions.sh

say() { echo "$(basename "$0" .sh): $*" >&2; }

app_field() { sed -n "s/^$1 = \"\(.*\)\"\r\{0,1\}$/\1/p" FyneApp.toml; }

# go_tool PACKAGE VERSION prints the path of a Go program, which it compiles the first time.
go_tool() {
	local name=${1##*/}
	local folder=${TURNVIEW_TOOLS:?run this through make}/$name-$2
	if [[ ! -x $folder/$name ]]; then
		say "compiling $name $2 into $folder"
		GOBIN=$folder GOOS='' GOARCH='' go install "$1@v$2" || exit
	fi
	echo "$folder/$name"
}
