# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Work that is pending already, is cancelled, re-arms itself or overflows the table is recorded as
# such, and links join a driver's own hand-offs.
# kernels: newest 6.12 6.1 5.10
. "$(dirname "$0")/../fixtures/handoffs.sh"

follow_fixture :mod:handoffs +follow

ho -hold
ho shared 1
ho shared 2
ho -release
ho -cancel
assert_eq "$(story)" "queue1:workqueue queue2:timer join1:workqueue join2:timer \
start1:workqueue step2.0 end1 cancel2:timer"

# Someone else's work stays theirs.
ho -hold
ho -shared 3
ho shared 4
ho -release
ho -cancel
assert_eq "$(story)" 'join0:workqueue join0:timer'

# An object that was cancelled is no longer ours when someone else queues it.
ho -hold
ho shared 5
ho -cancel
ho -shared 6
ho -release
ho -cancel
assert_eq "$(story)" 'queue1:workqueue queue2:timer cancel1:workqueue cancel2:timer'

has_rearmed() {
	(($(grep -c "func=$1 .*rearm" "$KFT/trace") >= 3))
}

ho tick
for callback in ho_tick ho_tick_work ho_hrtimer; do
	wait_until 20 has_rearmed "$callback"
done
ho -cancel
assert_eq "$(kft_stat handoffs_waiting)" 0
echo >"$KFT/trace"

ho never 8200
assert_eq "$(kft_stat handoffs_waiting) $(kft_stat handoffs_overflowed)" '8192 8'
assert_eq "$(grep -c 'handoff: queue id=0 .* full$' "$KFT/trace")" 8
ho -cancel
assert_eq "$(kft_stat handoffs_waiting)" 0
echo >"$KFT/trace"

# Without a tracepoint, only a callback that is traced can be followed.
printf '%s\n' ho_step +follow >"$KFT/filter"
ho route 7 i
ho route 8 t
wait_until 10 grep -q 'handoff: end' "$KFT/trace"
assert_eq "$(kft_stat handoffs_untraced)" 1
assert_eq "$(story)" 'queue0:irq_work+untraced queue1:timer start1:timer step8.1 end1'

# One interrupt completes three tags, of which two are ours. The ends need not be in the filter.
for left in '$arg1' 'return $retval'; do
	printf '%s\n' ho_step "+link tag device ho_submit { $left } => ho_complete { \$arg1:s32 }" \
		>"$KFT/filter"
	ho submit 0
	ho -submit 1
	ho submit 2
	ho submit 2
	ho -complete 0
	via='link:tag+device'
	assert_eq "$(story)" "queue1:$via queue2:$via join2:$via start1:$via step0.0 end1+device \
start2:$via step2.0 end2+device"
done

printf '%s\n' ho_step ho_own_callback '+link own ho_enqueue { $arg1 $arg2 } => callback' \
	'+link tag fresh ho_submit { $arg1 if $arg1 < 9 } => ho_complete { $arg1:s32 }' >"$KFT/filter"
ho -route 8 q
ho route 9 q
ho submit 3
ho -submit 3
ho submit 9
ho -complete 0
assert_eq "$(story)" "queue1:link:own start1:link:own step9.1 end1 queue2:link:tag \
cancel2:link:tag+replaced"

before=$(<"$KFT/filter")
while IFS='|' read -r line reason; do
	assert_fails tee "$KFT/filter" <<<"$line" >/dev/null
	assert_match "$(tail -n 3 "$KFT/error_log")" "$reason"
done <<'END'
+shed|expected one of \+sched
+sched vfs_read|needs a line of its own
+link x|expected a name
+link x ho_submit => ho_complete { $arg1 }|expected FUNCTION \{ KEY \}
+link x ho_submit { $arg1 } ho_complete { $arg1 }|expected '=>'
+link x ho_submit { $arg1 } => ho_compete { $arg1 }|no function matches 'ho_compete'
+link x ho_submit { $arg1 $arg2 } => ho_complete { $arg1 }|expected one value
+link x ho_submit { +0($arg1):string } => ho_complete { $arg1 }|must be a number
+link x ho_submit { $arg1 } => ho_complete { return $retval }|only the left end
+link x ho_submit { return $arg1 } => ho_complete { $arg1 }|allows no argument
END
assert_eq "$(<"$KFT/filter")" "$before"
# Refused links do not count among the 4,096 that the module can keep.
for ((i = 0; i < 4096; i++)); do
	echo "+link x ho_submit { \$arg1 } => ho_typo$i { \$arg1 }" >>"$KFT/filter" || :
done 2>/dev/null
assert_match "$(tail -n 3 "$KFT/error_log")" "no function matches 'ho_typo4095'"
echo '+link x ho_submit { $arg1 } => ho_complete { $arg1 }' >>"$KFT/filter"
echo '!+link' >>"$KFT/filter"
assert_eq "$(xargs <"$KFT/filter")" 'ho_step ho_own_callback'
ho route 1 w
assert_eq "$(story)" ''

kftrace reset
kftrace record -b 4096 --follow -g ho_request -l :mod:handoffs -- \
	sh -c 'echo never 8200 >/sys/module/handoffs/parameters/run' 2>summary
ho -cancel
assert_match "$(<summary)" '8 hand-offs not followed \(too many were waiting at once\)'
