# SPDX-License-Identifier: GPL-2.0
# The targets for people. The kernel's build system reads Kbuild instead.

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local

RUN := selftests/run
HELPER := selftests/harness/make-helper
KERNEL_OPTIONS = $(addprefix -k ,$(KERNEL))
DRIVER_OPTION = $(addprefix --driver ,$(DRIVER))
CASE_GLOBS = $(foreach glob,$(CASES),'$(glob)')
SMOKE_KERNELS := arm64-newest 5.10 arm64 rt arm64-6.12 arm64-5.10 debug
SMOKE_CASES := 'smoke-*' kunit record-typed-graph filter-swap cli-lockdown torture-memory \
	torture-follow torture-leaks torture-wrapped-kasan harness-own-kernel open-calls

DEST = $(DESTDIR)$(PREFIX)
MANUAL = $(DEST)/share/doc/kftrace
HEADERS := kftrace.h kftrace_marker.h
# Of the kernel that the module was built for, which need not be the running one.
RELEASE = $(shell cut -sd '"' -f 2 $(KDIR)/include/generated/utsrelease.h)

MAKEFLAGS += --no-print-directory

all: module cli ## build the modules and userspace/kftrace [KDIR=kernel build directory]

module: ## build only kftrace.ko and kftrace_stub.ko
	@$(HELPER) need-module $(KDIR)
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

cli: ## build only userspace/kftrace
	@$(HELPER) need-cli
	$(MAKE) -C userspace

static: ## build userspace/kftrace-static, which needs no shared library
	@$(HELPER) need-static
	$(MAKE) -C userspace static

install: install-module install-cli ## build and install both [PREFIX=/usr/local DESTDIR=... KDIR=...]

install-module: module ## only the modules, into /lib/modules
	$(if $(RELEASE),,$(error $(KDIR) names no kernel release; run 'make modules_prepare' there))
	install -Dm644 -t "$(DESTDIR)/lib/modules/$(RELEASE)/updates" kftrace.ko kftrace_stub.ko
	$(if $(DESTDIR),,depmod $(RELEASE))

install-cli: cli ## only the command, with its NVTX library, manual, completion and headers
	install -Dm755 -t "$(DEST)/bin" userspace/kftrace
	install -Dm644 -t "$(DEST)/lib/kftrace" userspace/libkftrace-nvtx.so
	install -Dm644 -t "$(DEST)/include" $(HEADERS:%=uapi/%)
	install -Dm644 -t "$(DEST)/share/man/man1" Documentation/kftrace.1
	install -Dm644 userspace/completion.bash "$(DEST)/share/bash-completion/completions/kftrace"
	install -Dm644 -t "$(MANUAL)" README.md
	install -Dm644 -t "$(MANUAL)/uapi" $(HEADERS:%=uapi/%)
	install -Dm644 -t "$(MANUAL)/Documentation" Documentation/*.md userspace/rules/links.txt
	install -Dm644 -t "$(MANUAL)/Documentation/pictures" Documentation/pictures/*.svg \
		Documentation/pictures/request.png
	install -Dm644 -t "$(MANUAL)/Documentation/example" Documentation/example/basket.c \
		Documentation/example/Kbuild
	install -m755 -t "$(MANUAL)/Documentation/example" Documentation/example/fill

uninstall: ## remove what install put there, for every kernel [PREFIX=... DESTDIR=...]
	rm -f "$(DEST)/bin/kftrace" $(HEADERS:%="$(DEST)/include/%") \
		"$(DEST)/share/man/man1/kftrace.1" "$(DEST)/share/bash-completion/completions/kftrace"
	rm -rf "$(MANUAL)" "$(DEST)/lib/kftrace"
	for kernel in "$(DESTDIR)"/lib/modules/*; do \
		[ -e "$$kernel/updates/kftrace.ko" ] || continue; \
		rm -f "$$kernel/updates/kftrace.ko" "$$kernel/updates/kftrace_stub.ko" \
			$(if $(DESTDIR),,&& depmod "$${kernel##*/}") || exit; \
	done

deb: ## build the packages kftrace and kftrace-dkms, into debian/out
	@debian/make-packages

man: cli ## renew the commands in Documentation/kftrace.1 from 'kftrace help'
	page=$$(userspace/tools/man-page userspace/kftrace Documentation/kftrace.1) && \
		printf '%s\n' "$$page" >Documentation/kftrace.1

demo: ## trace a driver in a throwaway guest [DRIVER=vpoll, uvm, nvme or basket KERNEL=host or a directory]
	@$(RUN) $(KERNEL_OPTIONS) $(DRIVER_OPTION) --demo

shell: ## a prompt in that guest [DRIVER=... KERNEL=...]
	@$(RUN) $(KERNEL_OPTIONS) $(DRIVER_OPTION) --shell

test: ## unit tests, KUnit and the quick selftests [KERNEL=... CASES=...]
	@$(RUN) $(if $(KERNEL)$(CASES),,--tier quick) $(KERNEL_OPTIONS) $(CASE_GLOBS)

test-extended: ## the selftests on x86-64 that make test leaves out
	@$(RUN) --tier extended

test-smoke: ## the cases named smoke-*, and a few more, on the other guests [KERNEL=...]
	@$(RUN) $(addprefix -k ,$(or $(KERNEL),$(SMOKE_KERNELS))) $(SMOKE_CASES)

test-all: ## each case on every guest that it can run on [KERNEL=... CASES=...]
	@$(RUN) --every $(KERNEL_OPTIONS) $(CASE_GLOBS)

test-install: ## install into clean Debian roots, boot them and trace a driver [SHORT=1: no packages]
	@selftests/install/run $(if $(SHORT),--short)

torture: ## the long form of the torture cases, and KUnit [SEED=number KERNEL=...]
	@seed=$(or $(SEED),$$(shuf -i 1-999999 -n 1)); echo "# make torture SEED=$$seed"; \
		KFTRACE_TORTURE=long KFTRACE_SEED=$$seed \
		$(RUN) --every $(or $(KERNEL_OPTIONS),-k debug -k 6.1) 'torture-*' kunit

bench: ## count the instructions that a traced call costs [KERNEL=... ROWS='GLOB']
	@for kernel in $(or $(KERNEL),6.12 newest arm64-newest); do \
		selftests/bench/fetch-bpftrace $$kernel && \
		$(RUN) -k $$kernel --icount --exec selftests/bench/run.sh -- '$(or $(ROWS),*)' || exit; \
	done
	@$(if $(KERNEL)$(ROWS),:,selftests/bench/driver/run-graph)
	@$(if $(KERNEL)$(ROWS),:,selftests/bench/driver/run-startup)
	@$(if $(KERNEL)$(ROWS),:,selftests/bench/driver/run)
	@$(if $(KERNEL)$(ROWS),:,selftests/bench/driver/run-readers)
	@$(if $(KERNEL)$(ROWS),:,selftests/bench/driver/run-profiles)

lint: ## checkpatch, sparse, W=1, the order of includes, cppcheck, shellcheck and the rest
	@selftests/lint

clean: ## remove what was built from this checkout; downloads and kernels stay
	$(MAKE) -C userspace clean
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.o.d' \
		-o -name probed.h -o -name Module.symvers -o -name modules.order \) -exec rm {} +
	rm -rf debian/out
	@$(HELPER) clean

help: ## this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' Makefile

.PHONY: all module cli static demo shell test test-all test-smoke torture bench lint clean help
.PHONY: test-extended install install-module install-cli uninstall deb man test-install
