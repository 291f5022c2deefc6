#!/bin/sh
# Installs the bin and share folders beside this script under PREFIX, which is ~/.local unless set.
# With --uninstall it removes those files again. Conversations and settings are never touched.
set -eu
prefix=${PREFIX:-$HOME/.local}
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#\~} ;;
/*) ;;
*) prefix=$PWD/$prefix ;;
esac
root=${DESTDIR:-}$prefix
list=$root/share/doc/turnview/installed-files

remove() {
	while IFS= read -r file; do rm -f "$root/$file"; done <"$list"
	rm "$list"
	find "$root/share/doc/turnview" -depth -type d -exec rmdir {} \; 2>/dev/null || true
}

case ${1:-} in
'') ;;
--uninstall)
	[ -f "$list" ] || { echo "Turnview is not installed under $root; set PREFIX to where it is." >&2; exit 1; }
	remove
	echo "Removed Turnview from $root. Your conversations and settings are kept."
	exit
	;;
*) echo "usage: [PREFIX=FOLDER] $0 [--uninstall]" >&2; exit 2 ;;
esac

cd "$(dirname "$0")"
[ -x bin/turnview ] || { echo "There is no bin/turnview beside this script; in a checkout, run make install." >&2; exit 1; }
[ "$(pwd -P)" != "$(cd "$root" 2>/dev/null && pwd -P)" ] || { echo "PREFIX must be another folder than this one." >&2; exit 1; }
[ ! -f "$list" ] || remove
mkdir -p "$(dirname "$list")"
find bin share -type f >"$list"
while IFS= read -r file; do
	case $file in bin/*) mode=755 ;; *) mode=644 ;; esac
	install -D -m $mode "$file" "$root/$file"
done <"$list"

# A desktop's PATH may lack the prefix. The path is quoted for Exec, and then once more as a value.
# GLib looks for the program before it reads %% as %, so such a path goes through env.
program=$(printf %s "$prefix/bin/turnview" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
case $program in *%*) through='env ' ;; *) through= ;; esac
entry=$(echo share/applications/*.desktop)
{ grep -v '^Exec=' "$entry"; printf 'Exec=%s"%s"\n' "$through" "$program"; } >"$root/$entry"
touch "$root/share/icons/hicolor" # which has desktops look at the icons again

echo "Installed Turnview under $root."
case ":$PATH:" in *":$prefix/bin:"*) ;; *) echo "For the command line, add $prefix/bin to PATH." ;; esac
case ":${XDG_DATA_HOME:-$HOME/.local/share}:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}:" in
*":$prefix/share:"* | *":$prefix/share/:"*) ;;
*) echo "For the applications menu, add $prefix/share to XDG_DATA_DIRS." ;;
esac
