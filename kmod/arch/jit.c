// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <uapi/linux/bpf.h>

#include "jit.h"

DECLARE_BITMAP(kft_text_pages, IS_ENABLED(CONFIG_BPF_JIT) ? SZ_4G >> PAGE_SHIFT : 1);
struct kft_range kft_kernel_text __read_mostly;

void kft_text_pages_set(unsigned long start, unsigned long size, bool present)
{
	unsigned long page;

	if (!IS_ENABLED(CONFIG_BPF_JIT))
		return;
	for (page = start & PAGE_MASK; page < start + size; page += PAGE_SIZE)
		if (kft_is_near(page))
			assign_bit((u32)page >> PAGE_SHIFT, kft_text_pages, present);
}

enum kft_jit kft_jit_at(unsigned long return_address)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(name, return_address - 1);
	/* A symbol of a module has the module's name after it, in brackets. */
	if (strchr(name, '['))
		return KFT_JIT_NONE;
	if (strstarts(name, "bpf_trampoline_") && isdigit(name[strlen("bpf_trampoline_")]))
		return KFT_JIT_TRAMPOLINE;
	/* A program's name continues with its tag, unlike the kernel's own bpf_prog_* functions. */
	if (strstarts(name, "bpf_prog_") &&
	    strspn(name + strlen("bpf_prog_"), "0123456789abcdef") == 2 * BPF_TAG_SIZE)
		return KFT_JIT_PROGRAM;
	return KFT_JIT_NONE;
}
