# SPDX-License-Identifier: GPL-2.0
# Writes probed.h, which says what this kernel has, and puts compat.h before every source.
# A Kbuild file includes this one, with kftrace-objects set to all its objects.

kftrace-compat := $(dir $(lastword $(MAKEFILE_LIST)))
kftrace-probes := $(kftrace-compat)probes.c
kftrace-exports := __tracepoint_console ftrace_set_filter_ips ftrace_free_filter
kftrace-symvers := $(wildcard $(objtree)/Module.symvers)

quiet_cmd_probe = PROBE   $@
      cmd_probe = { \
	echo '/* $(KERNELRELEASE) in $(realpath $(objtree)) */'; \
	for name in $$(sed -n 's/^.ifdef PROBE_\([A-Z0-9_]*\).*/\1/p' $<); do \
		if $(CC) $(c_flags) -DKFT_COMPAT_H -DPROBE_$$name -fsyntax-only $< 2>/dev/null; then \
			echo "$(pound)define KFT_HAVE_$$name 1"; \
		fi; \
	done; \
	for name in $(kftrace-exports); do \
		if grep -qw $$name $(kftrace-symvers) /dev/null; then \
			echo "$(pound)define KFT_HAVE_$$(echo $$name | tr a-z A-Z) 1"; \
		fi; \
	done; \
	} >$@; rm -f $(depfile)

$(obj)/probed.h: $(kftrace-probes) $(objtree)/include/generated/autoconf.h $(kftrace-symvers) FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(kftrace-objects)): $(obj)/probed.h
targets += probed.h
ccflags-y += -I$(obj) -include $(kftrace-compat)../compat.h

# kmod/ is searched before the kernel's include/, which ccflags-y cannot arrange. An older kernel
# such as 5.10 has an empty include/config/NAME.h for each option, which would hide ours.
NOSTDINC_FLAGS += -I$(kftrace-compat)..

# The dialect of Linux 5.18 and later.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)
