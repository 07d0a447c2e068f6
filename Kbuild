# SPDX-License-Identifier: GPL-2.0

obj-m := kftrace.o kftrace_stub.o
ifeq ($(KFTRACE_KUNIT),1)
obj-m += kunit/
endif

kftrace-in = $(patsubst %,kmod/$(1)/%.o,$(2))

kftrace-y := kmod/main.o
kftrace-y += $(call kftrace-in,control, \
	files lines marker memory names open_calls options pipe raw rules status ticker trace \
	triggers user_files)
kftrace-y += $(call kftrace-in,output,crash graph_text merge open_list text)
kftrace-y += $(call kftrace-in,config, \
	attach cgroups counts errlog extras fetch_progs filtered freeze links modules resolve \
	rules site_table task_rules tasks triggers ustack verify_stacks)
kftrace-y += $(call kftrace-in,hooks, \
	entry follow ftrace ftrace_filter mechanisms oops pids queueing returns sched stub stuck \
	suspend tracepoints watch)
kftrace-y += $(call kftrace-in,probe, \
	call capture counters fetch hooked_returns marker nesting operand pathname return scope \
	scope_table stack_memo task_filter throttle trigger user_files ustack verify)
kftrace-y += kmod/config/events.o kmod/probe/event.o $(call kftrace-in,hooks,event_export events log)
kftrace-y += $(call kftrace-in,probe,handoff handoff_sites open_calls waiting)
kftrace-y += $(call kftrace-in,ring,buffer clock epoch record ring snapshot stacks)
kftrace-y += $(call kftrace-in,symbols,build_id gfp images pointees symbols variables)
kftrace-y += $(call kftrace-in,arch,jit nofault percpu state user)
kftrace-y += $(call kftrace-in,base,lock)
kftrace-y += $(call kftrace-in,lib, \
	condition decode escape fetch_spec fetch_syntax join layout parse_error pattern)

kftrace-y += kmod/config/perf_counters.o kmod/probe/perf_counts.o
kftrace-$(CONFIG_PERF_EVENTS) += kmod/hooks/perf_events.o
kftrace-$(CONFIG_KRETPROBES) += kmod/hooks/kretprobe.o
kftrace-$(CONFIG_X86_64) += kmod/arch/x86_bpf.o kmod/arch/x86_unwind.o
kftrace-$(CONFIG_UNWINDER_ORC) += kmod/arch/x86_orc.o kmod/arch/x86_orc_steps.o
kftrace-$(CONFIG_UNWINDER_FRAME_POINTER) += kmod/arch/x86_frames.o
kftrace-$(CONFIG_ARM64) += kmod/arch/arm64_bpf.o kmod/arch/arm64_unwind.o

kftrace_stub-y := kmod/arch/stub_module.o
kftrace_stub-$(CONFIG_X86_64) += kmod/arch/x86_stub.o
kftrace_stub-$(CONFIG_ARM64) += kmod/arch/arm64_stub.o

ccflags-y += -include $(src)/kmod/requirements.h

kftrace-objects := $(kftrace-y) $(kftrace_stub-y)
include $(src)/kmod/compat/probes.mk

# The tracer must not be able to trace itself.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

# These run at every traced call, so they go without the canary and the zeroing of
# locals, which would be a tenth of their cost.
kftrace-hot := hooks/entry hooks/kretprobe hooks/stub
kftrace-hot += hooks/mechanisms hooks/queueing hooks/sched
kftrace-hot += probe/call probe/capture probe/hooked_returns probe/nesting probe/return probe/scope
kftrace-hot += probe/fetch probe/operand probe/scope_table probe/stack_memo probe/task_filter
kftrace-hot += probe/perf_counts probe/throttle
kftrace-hot += probe/ustack arch/user
kftrace-hot += ring/clock ring/record ring/ring ring/stacks
kftrace-hot += arch/nofault arch/state arch/x86_frames arch/x86_orc arch/x86_unwind
$(foreach name,$(kftrace-hot),$(eval CFLAGS_REMOVE_kmod/$(name).o += -ftrivial-auto-var-init=%))
$(foreach name,$(kftrace-hot),$(eval CFLAGS_kmod/$(name).o += -fno-stack-protector))

# Some distributions turn UBSAN on. Leave it on only in a kernel that is built for debugging.
ifndef CONFIG_KASAN
$(foreach name,$(kftrace-hot),$(eval UBSAN_SANITIZE_kmod/$(name).o := n))
$(foreach name,$(kftrace-hot),$(eval UBSAN_SANITIZE_$(notdir $(name)).o := n))
endif
