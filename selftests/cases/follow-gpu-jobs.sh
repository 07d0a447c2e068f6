# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Three jobs wait in the DRM scheduler at once. --follow joins each to the driver's run_job for it,
# and to the signal of its own hardware fence. The driver is loaded during the recording.
# needs: gpu-jobs
# kernels: 6.12
# drivers: gpu-jobs
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

load_kftrace
kftrace record -b 1024 --follow -g gpu_submit:mod:gpu_jobs -l :mod:gpu_jobs -- sh -ec \
	"modprobe gpu-sched; insmod $MODULES/gpu_jobs.ko; echo 3 >/sys/module/gpu_jobs/parameters/run"
kftrace report --json >json

# each FILTER: prints "REQUEST VALUE" for each value that the filter gives.
each() {
	jq -r "\"\(.request) \($1)\"" json
}

pushed=$(each 'select(.type == "entry" and .func == "drm_sched_entity_push_job").args.sched_job')
assert_eq "$(cut -d ' ' -f 1 <<<"$pushed" | xargs)" '1 2 3'
assert_eq "$(each 'select(.type == "entry" and .func == "gpu_run_job").args.job')" "$pushed" jobs
assert_eq "$(each 'select(.type == "handoff" and .link == "dma-fence" and .comm == "gpu" and .device).object' |
	     grep -Fxcf <(each 'select(.type == "exit" and .func == "gpu_run_job").retval'))" 3 fences
