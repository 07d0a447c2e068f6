# SPDX-License-Identifier: GPL-2.0
# The targets for people. The kernel's build system reads Kbuild instead.

KDIR ?= /lib/modules/$(shell uname -r)/build
DRIVER ?= vpoll

RUN := selftests/run
HELPER := selftests/harness/make-helper
KERNEL_OPTIONS = $(addprefix -k ,$(KERNEL))
CASE_GLOBS = $(foreach glob,$(CASES),'$(glob)')

MAKEFLAGS += --no-print-directory

all: module cli ## build kftrace.ko and userspace/kftrace [KDIR=kernel build directory]

module: ## build only kftrace.ko
	@$(HELPER) need-module $(KDIR)
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

cli: ## build only userspace/kftrace
	@$(HELPER) need-cli
	$(MAKE) -C userspace

demo: ## trace a real driver in a throwaway guest [DRIVER=vpoll or uvm]
	@$(RUN) -k 6.1 --skip cli --skip fixtures --exec selftests/demo/$(DRIVER).sh

shell: ## a prompt in that guest [DRIVER=..., or KERNEL=... for one without a driver]
	@$(RUN) $(or $(KERNEL_OPTIONS),-k 6.1 --driver $(DRIVER)) --shell

test: ## unit tests, KUnit and selftests on x86-64 [KERNEL=... CASES=...]
	@$(RUN) $(KERNEL_OPTIONS) $(CASE_GLOBS)

test-all: ## each case on every guest that it can run on [KERNEL=... CASES=...]
	@$(RUN) --every $(KERNEL_OPTIONS) $(CASE_GLOBS)

test-smoke: ## the cases named first-* on the guests that make test leaves out
	@$(RUN) -k debug -k arm64 -k rt -k arm64-6.12 --every 'first-*' kunit

bench: ## count the instructions that a traced call costs [KERNEL=... ROWS='GLOB']
	@selftests/bench/fetch-bpftrace $(or $(KERNEL),6.12)
	@$(RUN) -k $(or $(KERNEL),6.12) --icount --skip cli --exec selftests/bench/run.sh \
		-- '$(or $(ROWS),*)'
	@$(if $(KERNEL)$(ROWS),:,selftests/bench/driver/run)

lint: ## checkpatch, sparse, W=1, cppcheck, shellcheck and flake8
	@selftests/lint

clean: ## remove what was built from this checkout; downloads and kernels stay
	$(MAKE) -C userspace clean
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.o.d' \) -exec rm {} +
	rm -f Module.symvers modules.order
	@$(HELPER) clean

help: ## this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-9s %s\n", $$1, $$2 }' Makefile

.PHONY: all module cli demo shell test test-all test-smoke bench lint clean help
