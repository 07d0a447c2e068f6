# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The man page agrees with the command's help. The help names every option, and has an example for
# each subcommand.
# kernels: none
# packages: mandoc
. "$(dirname "$0")/../harness/lib.sh"

page=$TOP/Documentation/kftrace.1
"$TOP/userspace/tools/man-page" kftrace "$page" >fresh.1
assert_same "$page" fresh.1 "run 'make man'"
mandoc -T lint -W warning "$page"

# The rendered page contains the help of each subcommand, word for word.
words() {
	tr -s ' \n' '  '
}
text=$(mandoc -T ascii -O width=1000 "$page" | sed 's/.\x08//g' | words)
verbs=$(kftrace help | sed -n '/^Commands:/,/^$/s/^  \(\w*\) .*/\1/p')
assert_match "$verbs" '^record$'
for verb in $verbs; do
	help=$(kftrace "$verb" --help)
	assert_match "$(sed '1,/^Example/d' <<<"$help")" "^  kftrace $verb\b" "$verb's example"
	[[ $text == *"$(words <<<"${help#usage: }")"* ]] || fail "the page garbles the help of $verb"
done

sources=$(find "$TOP/userspace" -name '*.[ch]' ! -path '*/tests/*' ! -path '*/tools/*' \
	-exec cat {} +)
options=$(grep -oP '"\K[a-z-]+(?=", (no|required|optional)_argument)' <<<"$sources")
for name in $options; do
	[[ $text == *" --$name"[\ ,\[]* ]] || fail "no help names --$name"
done
variables=$(grep -oP 'getenv\("\KKFTRACE_\w+' <<<"$sources")
for name in $variables; do
	[[ $text == *" $name"[\ ,]* ]] || fail "the page does not name $name"
done

# shellcheck source=/dev/null
version=$(set +u; . "$TOP/dkms.conf"; echo "$PACKAGE_VERSION")
assert_match "$version" '^[0-9]+\.[0-9]+\.[0-9]+$'
assert_eq "$(kftrace --version | cut -d ' ' -f 2)" "$version"
