# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The features that a case may ask for with "# needs:". Each has a command, which succeeds if the
# selected kernel has the feature.

# shellcheck disable=SC2016 # evaluated by kernel_features
declare -A FEATURE_TESTS=(
	[x86]='kernel_config X86_64=y'
	[arm64]='kernel_config ARM64=y'
	[gcc]='kernel_config CC_IS_GCC=y'
	[orc]='kernel_config UNWINDER_ORC=y'
	# Without this option, arm64's ftrace treats every site as shared.
	[wrap]='kernel_config "X86_64=y|DYNAMIC_FTRACE_WITH_CALL_OPS=y"'
	[livepatch]='kernel_config LIVEPATCH=y'
	[call-depth-tracking]='kernel_config "(MITIGATION_)?CALL_DEPTH_TRACKING=y"'
	[preempt]='kernel_config "PREEMPT(_RT|_LAZY)?=y"'
	[rt]='kernel_config PREEMPT_RT=y'
	[cgroups]='kernel_config CGROUPS=y'
	[no-cgroups]='! kernel_config CGROUPS=y'
	[numa]='kernel_config NUMA=y'
	[suspend]='kernel_config SUSPEND=y && kernel_config RTC_DRV_CMOS=y'
	# Hibernation fails on these guests even without kftrace: 6.1 cannot restore from a swap
	# device that is in use, and 5.10 loses QEMU's disk.
	[hibernation]='kernel_config HIBERNATION=y && kernel_config BLK_DEV_NVME=m &&
		[[ $KERNEL != @(5.10|6.1|arm64) ]]'
	[kexec]='kernel_config KEXEC_FILE=y'
	[efi]='kernel_config EFI=y && kernel_config "EFIVAR_FS=[ym]"'
	[btf]='kernel_config DEBUG_INFO_BTF=y'
	[bpf-trampolines]='kernel_config DEBUG_INFO_BTF=y && kernel_config BPF_JIT=y &&
		kernel_config DYNAMIC_FTRACE_WITH_DIRECT_CALLS=y'
	[kallsyms-all]='kernel_config KALLSYMS_ALL=y'
	[module-btf]='has_module_btf'
	[no-module-btf]='! has_module_btf'
	[stock-module-btf]='kernel_config DEBUG_INFO_BTF_MODULES=y'
	[filter-batches]='kernel_declares ftrace_set_filter_ips linux/ftrace.h'
	[hook-unwinding]='kernel_declares kretprobe_find_ret_addr linux/kprobes.h'
	[migrate-disable]='kernel_declares migration_disabled linux/sched.h'
	[kunit]='[[ $KERNEL == "$KUNIT_KERNEL" ]] || has_kunit'
	[fault-injection]='kernel_config FAILSLAB=y && kernel_config FAULT_INJECTION_USERCOPY=y'
	[kasan]='kernel_config KASAN=y'
	[kmemleak]='kernel_config DEBUG_KMEMLEAK=y'
	[lockdep]='kernel_config PROVE_LOCKING=y'
	[source]='[[ $KERNEL_KIND == source ]]'
	[stock]='[[ $KERNEL_KIND == stock || $KERNEL == host ]]'
	[nvme]='kernel_config BLK_DEV_NVME=m'
	[xfs]='kernel_config XFS_FS=m && [[ $KERNEL_KIND == stock ]]'
	[e1000e]='kernel_config E1000E=m'
	[virtio-gpu]='kernel_config DRM_VIRTIO_GPU=m'
	[vpoll]='[[ $KERNEL == 6.1 ]]'
	[uvm]='[[ $KERNEL == @(6.1|6.12) ]]'
	[gpu-jobs]='[[ $KERNEL == 6.12 ]]'
	# This is the host's: a case may give itself a network of its own.
	[host-netns]='unshare --map-root-user --net true 2>/dev/null'
	# The released commands are built from the git history, for Debian's guests only.
	[releases]='[[ $KERNEL_KIND != own ]] && has_git_history'
	# No kernel has this feature. selftests/run gives it to the cases that need no guest, unless
	# the run is on the user's own kernel, where nothing may be fetched from Debian.
	[debian-mirror]=false
)

# kernel_declares NAME HEADER: whether the selected kernel's include/HEADER mentions NAME.
kernel_declares() {
	grep -qsw "$1" "$KERNEL_DIR"/{build,build/source,lib/modules/"${OWN_RELEASE:-}"/source}/include/"$2" \
		"$KERNEL_DIR"/usr/src/*-common*/include/"$2"
}

has_kunit() {
	kernel_config KUNIT_DEBUGFS=y && { kernel_config KUNIT=y ||
		grep -qs /kunit.ko "$KERNEL_DIR/lib/modules/${OWN_RELEASE:-}/modules.dep"; }
}

has_module_btf() {
	kernel_config DEBUG_INFO_BTF_MODULES=y &&
		[[ $KERNEL_KIND == source || -e $KERNEL_DIR/build/vmlinux ]]
}

# Prints the features of the selected kernel, which must have been fetched.
kernel_features() {
	local name

	for name in "${!FEATURE_TESTS[@]}"; do
		if eval "${FEATURE_TESTS[$name]}"; then
			printf '%s ' "$name"
		fi
	done
}
