# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The manual's links, anchors, make targets and source files exist, and the README lists every page.
# kernels: none
. "$(dirname "$0")/../harness/lib.sh"

# part PAGE 0|1: its lines outside, or inside, fenced blocks.
part() {
	awk -v want="$2" '/^```/ { fenced = !fenced; next } fenced == want' "$1"
}

anchors() {
	part "$1" 0 | sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }'
}

links() {
	part "$1" 0 | grep -oP '\]\(\K(?![a-z]+:)[^)]+' || true
}

# Only those of the top Makefile: "make -C" does not match.
targets() {
	part "$1" 0 | grep -oP '\x60(sudo )?make \K[a-z][a-z-]*' || true
	part "$1" 1 | grep -oP '^(\$ )?(sudo )?make \K[a-z][a-z-]*' || true
}

# Prints each path that a page gives in the source, after the function that it says is there, if any.
source_paths() {
	part "$1" 0 | grep -oP '(\w+\(\)\x60 in )?\x60(kmod|kunit|uapi|userspace)/[\w/]+\.[ch]\x60' |
		tr -d '\140' || true
}

check_page() {
	local page=${1#"$TOP"/} link file target place

	for link in $(links "$1"); do
		file=$1
		[[ $link == '#'* ]] || file=${1%/*}/${link%%#*}
		if [[ ! -e $file ]]; then
			echo "$page: no file for $link"
		elif [[ $link == *'#'* ]] && ! anchors "$file" | grep -qxFe "${link#*#}"; then
			echo "$page: no heading for $link"
		fi
	done
	for target in $(targets "$1"); do
		grep -q "^$target:" "$TOP/Makefile" || echo "$page: no target for make $target"
	done
	while read -r place; do
		file=$TOP/${place##* }
		[[ -e $file ]] && { [[ $place != *' in '* ]] || grep -qF "${place%%)*}" "$file"; } ||
			echo "$page: no source for $place"
	done < <(source_paths "$1")
}

printf '%s\n' '# A b' '[1](#a-b) [2](#c) [3](d.md)' '```' '# c' 'make test' 'make e' '```' >wrong.md
printf '\140%s\140\012' kmod/f.c $'g()\140 in \140kmod/main.c' kmod/compat.h >>wrong.md
assert_eq "$(check_page ./wrong.md | awk '{ print $NF }' | xargs)" \
	'#c d.md e kmod/f.c kmod/main.c' 'faults on purpose'

for page in "$TOP"/README.md "$TOP"/Documentation/*.md; do
	check_page "$page"
	[[ $page == */README.md ]] || grep -qF "| [${page##*/}](" "$TOP/README.md" ||
		echo "README.md does not list ${page##*/}"
done >faults
assert_eq "$(<faults)" ''
