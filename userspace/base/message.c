// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "kmod/escape.h"

#define SHOWN_MAX	200

int complain(const char *format, ...)
{
	va_list args;

	fputs("kftrace: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	return -1;
}

const char *shown(const char *text)
{
	static char safe[KFT_ESCAPED_SIZE(SHOWN_MAX) + sizeof("...")];
	size_t size = strnlen(text, SHOWN_MAX);
	size_t length = kft_escape(safe, text, size, 0);

	if (text[size])
		memcpy(safe + length, "...", sizeof("..."));
	return safe;
}
