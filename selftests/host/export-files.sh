# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "kftrace export" writes a file either completely or not at all, and explains wrong usage.
# kernels: none
# packages: libxml2-utils bsdutils
. "$(dirname "$0")/../harness/lib.sh"

# refused STATUS MESSAGE ARGUMENT...: export fails with that status and that message.
refused() {
	assert_exits "$1" "$2" kftrace export "${@:3}"
}

cp "$TOP/selftests/recordings/format-1.kft" trace.kft
for pair in perfetto:json pftrace:pftrace folded:folded flame:svg html:html; do
	file=x.${pair#*:}
	echo earlier | tee "$file" >want
	refused 1 'cannot open missing' -i trace.kft -i missing -o "$file"
	assert_same "$file" want 'the earlier file'
	kftrace export -o "$file" 2>err
	assert_match "$(<err)" 'no recorded return'
	assert_eq "$(stat -c %a "$file")" 600
	kftrace export --format "${pair%:*}" >want
	assert_same "$file" want "$pair"
done

cp trace.kft damaged.kft
printf XXXXXXXX | dd of=damaged.kft bs=1 seek=$(($(stat -c %s trace.kft) - 20)) conv=notrunc status=none
refused 1 'x.html is not written' damaged.kft -o x.html
assert_same x.html want 'the earlier file'
assert_eq "$(echo x.*)" 'x.folded x.html x.json x.pftrace x.svg'

head -c 200 trace.kft >cut.kft
for format in perfetto folded flame html; do
	assert_match "$(kftrace export --format "$format" trace.kft cut.kft 2>err)" 'lost.its.end' "$format"
done

ln -s trace.kft link.json
refused 2 'would overwrite a recording' -o link.json
refused 2 'needs a format' -o x.txt
refused 2 'needs a format'
refused 2 "'pdf': expected perfetto" --format pdf
refused 2 "'size': expected calls or time" --format flame --weight size
refused 2 'no weights' --format perfetto --weight calls
refused 2 'no weights' --format pftrace --weight calls
assert_match "$(script -qec 'kftrace export --format pftrace' /dev/null)" 'cannot go to a terminal'
refused 1 'No space left' --format pftrace -o /dev/full
echo 'function vfs_read zero' >conventions
refused 2 'are for html' --format flame --conventions conventions
refused 1 'missing: No such file' --format html --codes missing
assert_eq "$(kftrace export --format folded --co nobody 2>&1)" \
	"$(kftrace export --format folded --comm nobody 2>&1)" '--co'
refused 1 'cannot create' -o missing/x.svg
refused 1 'No space left' --format flame -o /dev/full

kftrace export -o x.svg --title $'<script>&]]>\x01\xff\xef\xbf\xbe'"$(printf '\303\251%.0s' {1..200})"
assert_match "$(xmllint --xpath 'string(//*[@class="title"])' x.svg)" '^<script>&\]\]>\\x01\\xff'

kftrace export -o x.json "$TOP/selftests/recordings/format-1-types.kft"
assert_eq "$(jq -c '.traceEvents[] | select(.ph == "X").args | [.args.number, .out["*cookie"]]' x.json |
	xargs)" '[-2,998] [3,1003] [7,1007]'
