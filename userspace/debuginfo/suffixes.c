// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "debuginfo/suffixes.h"
#include "kmod/lib/pattern.h"

/* Whether the suffix at @dot is @word. */
static bool is_suffix(const char *dot, const char *word)
{
	return strcspn(dot + 1, ".") == strlen(word) && !strncmp(dot + 1, word, strlen(word));
}

enum suffix_kind suffix_kind(const char *symbol)
{
	enum suffix_kind kind = SUFFIX_NONE;

	for (const char *at = symbol + kft_base_length(symbol); *at; at = strchrnul(at + 1, '.')) {
		if (is_suffix(at, "lto_priv") || is_suffix(at, "localalias") ||
		    is_suffix(at, "cfi"))
			kind = MAX(kind, SUFFIX_RENAMED);
		else if (is_suffix(at, "llvm") || is_suffix(at, "__uniq"))
			kind = SUFFIX_CLANG_STATIC;
		/* A number belongs to the word before it. Alone, it may mark a copy. */
		else if (kind == SUFFIX_NONE || !isdigit((u8)at[1]))
			return SUFFIX_CLONE;
	}
	return kind;
}

size_t clone_origin_size(const char *symbol)
{
	static const char *const beside[] = { "part", "cold", "localalias", "cfi", "cfi_jt" };
	size_t size = kft_base_length(symbol);

	/* These belong to an "f" that is still there, as does "f.part.0.isra.0". */
	for (size_t i = 0; symbol[size] && i < ARRAY_SIZE(beside); i++) {
		if (is_suffix(symbol + size, beside[i]))
			return 0;
	}
	return symbol[size] ? size : 0;
}
