# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the harness's other files read these variables
# Provides KUnit for a stock kernel. None of Debian's kernels has it, and building a whole kernel
# would take most of the time of "make test". So lib/kunit of the kernel's source is built as a
# module.

KUNIT_KERNEL=6.12

# A stock kernel lacks the members that KUnit adds to task_struct and to struct module. A global
# variable replaces the member of task_struct, which works because tests run one at a time. Our
# kunit/suites.c replaces the list of suites in struct module.
kunit_build() {
	cp "$KERNEL_SOURCE"/{lib/kunit/*.[ch],include/kunit/test-bug.h} .
	sed -i -e 's/current->kunit_test/kunit_current_test/' \
		-e 's/^#ifdef CONFIG_MODULES/#if 0/' test.c test-bug.h
	echo 'struct kunit *kunit_current_test;' >>test.c
	cat >stock.h <<-EOT
		#include <linux/module.h>
		#include <linux/sched.h>
		#define CONFIG_KUNIT_MODULE 1
		#define CONFIG_KUNIT_DEBUGFS 1
		#define CONFIG_KUNIT_DEFAULT_ENABLED 1
		extern struct kunit *kunit_current_test;
		#include "test-bug.h"
	EOT
	cat >Kbuild <<-EOT
		obj-m := kunit.o
		kunit-y := assert.o attributes.o debugfs.o device.o executor.o hooks.o resource.o
		kunit-y += static_stub.o string-stream.o test.o try-catch.o
		ccflags-y := -include $PWD/stock.h
	EOT
	kbuild M="$PWD" modules
}

# Set KUNIT_DIR to where kunit.ko is, for the selected kernel.
kunit_prepare() {
	local KERNEL_PACKAGE=linux-source-$KUNIT_KERNEL

	KUNIT_DIR=$KERNEL_DIR/kunit-$(digest "$(declare -f kunit_build)")
	[[ -e $KUNIT_DIR/.complete ]] || kernel_source
	cached "$KUNIT_DIR" "building KUnit for the $KERNEL kernel, once" kunit_build
}
