# SPDX-License-Identifier: GPL-2.0

obj-m := kftrace.o
ifeq ($(KFTRACE_KUNIT),1)
obj-m += kunit/
endif

kftrace-y := $(addprefix kmod/, \
	alarms.o attach.o buffer.o calls.o capture.o clock.o lib/condition.o counts.o \
	crash.o lib/decode.o entry.o epoch.o errlog.o lib/escape.o fetch.o filtered.o freeze.o \
	ftrace.o graph.o hooked.o images.o lib/join.o lib/layout.o main.o marker.o merge.o \
	modules.o lib/pattern.o pools.o recipes.o record.o lib/parse_error.o resolve.o returns.o \
	ring.o rules.o scope.o lib/fetch_spec.o shed.o sites.o snapshot.o stacks.o suspend.o \
	symbols.o task_rules.o tasks.o text.o tracepoints.o trigger.o verify.o watch.o)
kftrace-y += $(addprefix kmod/files/, \
	files.o lines.o marker.o memory.o names.o pipe.o raw.o rules.o status.o \
	switches.o ticker.o trace.o triggers.o)

kftrace-y += kmod/build_id.o kmod/jit.o kmod/nofault.o
kftrace-y += kmod/compat/filter.o kmod/compat/measure.o

# compat.h leaves one of these two empty.
kftrace-y += kmod/returns_fprobe.o kmod/returns_kretprobe.o

kftrace-$(CONFIG_X86_64) += kmod/arch/x86_bpf.o kmod/arch/x86_unwind.o
kftrace-$(CONFIG_UNWINDER_ORC) += kmod/arch/x86_orc.o
kftrace-$(CONFIG_UNWINDER_FRAME_POINTER) += kmod/arch/x86_frames.o
kftrace-$(CONFIG_ARM64) += kmod/arch/arm64_bpf.o kmod/arch/arm64_unwind.o

ccflags-y += -include $(src)/kmod/requirements.h

kftrace-objects := $(kftrace-y)
include $(src)/kmod/compat/probes.mk

# The tracer must not be able to trace itself.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

# These run at every traced call and have no buffers, so they go without the
# canary and the zeroing of locals, which would be a tenth of their cost.
kftrace-hot := calls capture entry record returns_fprobe returns_kretprobe
kftrace-hot += hooked nofault stacks arch/x86_frames arch/x86_orc arch/x86_unwind
$(foreach name,$(kftrace-hot),$(eval CFLAGS_REMOVE_kmod/$(name).o += -ftrivial-auto-var-init=%))
$(foreach name,$(kftrace-hot),$(eval CFLAGS_kmod/$(name).o += -fno-stack-protector))
