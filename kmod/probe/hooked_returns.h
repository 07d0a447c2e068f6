/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the true return address of a call whose return is already hooked. */
#ifndef KFT_PROBE_HOOKED_RETURNS_H
#define KFT_PROBE_HOOKED_RETURNS_H

#include "scope.h"

/*
 * Corrects @call, and returns the hook that it has inherited. That is KFT_HOOK_KRETPROBE for any
 * of the kernel's trampolines, and the caller becomes 0 if it cannot be found. It runs between
 * kft_enter() and kft_leave().
 */
enum kft_hook kft_resolve_caller(const struct kft_writer *writer, struct kft_call *call);

#endif /* KFT_PROBE_HOOKED_RETURNS_H */
