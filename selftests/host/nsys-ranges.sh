# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Beside an export of the real Nsight Systems, every fault of nvidia-uvm falls in the right NVTX
# range, also from a pid namespace. With --nvtx both tools get every range, and each is shown once.
# needs: uvm
# kernels: 6.12
# after: nsys-record
# extended: yes
. "$(dirname "$0")/../fixtures/nvtx.sh"

fault=uvm_vm_fault_wrapper_entry

# calls_in_ranges INPUT...: prints each thread's calls in order, with the ranges that are open in
# that thread at the call's entry and at its exit. A fault is given by its step, which uvm-ranges
# has put into its address.
calls_in_ranges() {
	kftrace report --json --max-graph-depth 1 "$@" | jq -rs --arg fault $fault '
		def what: if .func == $fault then
			"fault \((.args["vmf->address"] - 8589934592) / 33554432 | floor)"
		else "ioctl" end;
		map(select(.comm == ("odd", "even"))) | group_by(.tid) | sort_by(.[0].comm)[] |
		foreach .[] as $event ({ open: [] }; .line = null |
			if $event.kind == "begin" then .open += [$event.name]
			elif $event.kind == "end" and .open[-1] == $event.name then .open |= .[:-1]
			elif $event.kind == "end" then .line = "stray \($event.text)"
			elif $event.type == "entry" then .entry = "\($event | what) \(.open)"
			elif $event.type == "exit" and .entry then .line = "\($event.comm) \(.entry) \(.open)"
			else . end; .line // empty)'
}

for step in 2 4 6 8 1 3 5 7; do
	comm=$( ((step % 2)) && echo odd || echo even)
	echo "$comm ioctl [\"step\"] [\"step\"]"
	for ((i = 0; i < step; i++)); do
		echo "$comm fault $step [\"step\",\"faults $step\"] [\"step\",\"faults $step\"]"
	done
	echo "$comm ioctl [\"step\"] [\"step\"]"
	echo "$comm fault 0 [] []"
done >want

# iterations NAME THREAD INPUT...: prints the number of faults and of ioctls in each such range.
iterations() {
	kftrace profile --json --iterations "$1" --comm "${@:2}" | jq -sc --arg fault $fault '
		map(select(.number) | .calls as $all | [.funcs[] | select(.func == $fault).calls] |
		    [add, $all - add])'
}

cp "$OUT"/nsys/* .
assert_markers plain.kft
assert_markers container.kft
for run in plain container inside outside; do
	both=(-i "$run.kft" -i "$run.sqlite")
	calls_in_ranges "${both[@]}" >found 2>err
	cat err
	assert_same found want "$run"
	assert_match "$(<err)" "agrees with the recording's clock to within" "$run"
	assert_eq "$(iterations step odd "${both[@]}")" '[[1,2],[3,2],[5,2],[7,2]]' "$run"
	assert_eq "$(iterations step even "${both[@]}")" '[[2,2],[4,2],[6,2],[8,2]]' "$run"
	assert_eq "$(iterations 'faults 7' odd "${both[@]}")" '[[7,0]]' "$run"
	assert_eq "$(iterations 'faults 8' even "${both[@]}")" '[[8,0]]' "$run"
done

printf '"%s"\n' mapped {B,E}'|faults '{1..8} "${FORMS[@]}" | sort >all
printf '"%s"\n' {B,E}'|step'{,,,,,,,} | sort -o all - all
for run in inside outside; do
	calls_in_ranges -i $run.kft >found
	assert_same found want "the markers of $run.kft alone"
	for inputs in $run.kft $run.sqlite "$run.kft -i $run.sqlite"; do
		# shellcheck disable=SC2086 # one input or two
		markers $inputs | sort >found
		assert_same found all "$inputs"
	done
done
