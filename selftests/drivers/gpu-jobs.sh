# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A user of the kernel's DRM scheduler. That interface changes often, so it is written for 6.12.

DRIVER_INPUTS+=("$SELFTESTS"/drivers/gpu-jobs/*)

driver_build() {
	cp -r "$SELFTESTS/drivers/gpu-jobs" src
	kbuild M="$PWD/src" KCFLAGS=-g modules
	ln src/gpu_jobs.ko .
}
