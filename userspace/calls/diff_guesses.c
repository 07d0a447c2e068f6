// SPDX-License-Identifier: GPL-2.0
/* The names of types and values that mark a number as an address, a time, a pid or a CPU. */
#include "calls/diff_plan.h"

#define is_among(list, word)	(match_string(list, ARRAY_SIZE(list), word) >= 0)

/* Whether @name is that of a value that somebody chose, and not of one that was measured. */
static bool is_setting(const char *name)
{
	static const char *const words[] = { "timeout", "delay", "period", "interval", "sleep" };
	static const char *const prefixes[] = {
		"max_", "min_", "nr_", "num_", "is_", "has_", "use_",
	};
	const char *dot = strrchr(name, '.'), *member = dot ? dot + 1 : name;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strcasestr(name, words[i]))
			return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(member, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

enum guess guess_by_type(const struct type *type, const char *name)
{
	static const char *const addresses[] = {
		"phys_addr_t", "dma_addr_t", "uintptr_t", "pteval_t", "pmdval_t", "pudval_t",
		"p4dval_t", "pgdval_t", "pte_t", "pmd_t", "pud_t", "p4d_t", "pgd_t", "hpa_t",
		"NvP64",
	};
	static const char *const frames[] = { "pfn_t", "kvm_pfn_t", "swp_entry_t" };
	static const char *const varying[] = {
		"ktime_t", "time64_t", "cycles_t", "clock_t", "timespec64", "__kernel_timespec",
		"__kernel_old_timeval", "pid_t", "__kernel_pid_t", "cpumask", "async_cookie_t",
		"dma_cookie_t",
	};

	for (; type; type = type->target) {
		if (type->name && is_among(addresses, type->name))
			return GUESS_ADDRESS;
		if (type->name && is_among(frames, type->name))
			return GUESS_NONZERO;
		if (type->name && is_among(varying, type->name))
			return is_setting(name) ? GUESS_NONE : GUESS_VARIES;
		if (type->kind != TYPE_TYPEDEF && type->kind != TYPE_CONST)
			break;
	}
	return GUESS_NONE;
}

/* Returns the last word of a name such as "params->dmaAddr", in lower case. The caller frees it. */
static char *last_word(const char *name)
{
	const char *end = name + strlen(name), *start;
	char *word;

	while (end > name && !isalpha((u8)end[-1]))
		end--;
	for (start = end; start > name && isalpha((u8)start[-1]); start--) {
		if (start < end && isupper((u8)*start) && islower((u8)start[-1]))
			break;
	}
	word = xasprintf("%.*s", (int)(end - start), start);
	for (char *at = word; *at; at++)
		*at = (char)tolower((u8)*at);
	return word;
}

/* Whether @name, which ends in @word, is one such as "commit_time_ms". */
static bool is_time_with_unit(const char *name, const char *word)
{
	static const char *const units[] = { "ms", "msec", "msecs", "us", "usec", "usecs" };

	return is_among(units, word) && (strcasestr(name, "time") || strcasestr(name, "elapsed"));
}

enum guess guess_by_name(const char *name, u64 size, bool is_result, bool after_file)
{
	static const char *const exact[] = { "mask", "features", "size", "len", "length" };
	static const char *const addresses[] = {
		"addr", "address", "vaddr", "paddr", "uaddr", "kaddr", "va", "pa", "iova", "phys",
		"dma", "ptr", "pointer",
	};
	static const char *const times[] = {
		"time", "gettime", "timestamp", "tstamp", "stamp", "ts", "now", "jiffies",
		"expires", "deadline", "elapsed", "duration", "latency", "runtime", "cycles", "tsc",
		"ns", "nsec", "nsecs",
	};
	static const char *const others[] = {
		"pid", "tid", "tgid", "cpu", "cpuid", "hash", "seed", "random", "cookie", "seq",
		"seqno",
	};
	char *word __free(free) = last_word(name);
	bool is_wide = size == sizeof(u64);

	/* Such a function returns the time that was left, and 0 if none was. */
	if (is_wide && is_result && strstr(name, "_timeout"))
		return GUESS_NONZERO;
	if (is_result && (strstr(name, "get_random") || strstr(name, "smp_processor_id")))
		return GUESS_VARIES;
	if (!is_result && is_among(exact, word))
		return GUESS_REFUSED;
	if (is_setting(name))
		return GUESS_NONE;
	if (is_wide && is_among(addresses, word))
		return GUESS_ADDRESS;
	if (is_wide && !strcmp(word, "pfn"))
		return GUESS_NONZERO;
	/* The int that update_time() or handle_irq() returns is neither a time nor an interrupt. */
	if (is_among(times, word) || is_time_with_unit(name, word) || !strcmp(word, "irq") ||
	    !strcmp(word, "hint"))
		return is_wide || (size == sizeof(u32) && !is_result) ? GUESS_VARIES : GUESS_NONE;
	if (!strcmp(word, "line") || !strcmp(word, "lineno"))
		return after_file ? GUESS_VARIES : GUESS_NONE;
	return is_among(others, word) || !strcmp(name, "cpu_id") ? GUESS_VARIES : GUESS_NONE;
}
