// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/memory.h"
#include "base/message.h"
#include "kmod/lib/escape.h"

#define SHOWN_MAX	200

/* Guarded by the lock of stderr. */
static bool transient_shown;

static bool muted;

void messages_mute(bool on)
{
	muted = on;
}

void message_transient(const char *line)
{
	flockfile(stderr);
	/* The cursor goes back, so that a traced command's output starts at the margin. */
	if (line)
		fprintf(stderr, "\033[Kkftrace: %s\r", line);
	else if (transient_shown)
		fputs("\033[K", stderr);
	transient_shown = line;
	funlockfile(stderr);
}

int complain(const char *format, ...)
{
	va_list args;

	if (muted)
		return -1;
	flockfile(stderr);
	message_transient(NULL);
	fputs("kftrace: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	funlockfile(stderr);
	return -1;
}

int complain_once(const char *format, ...)
{
	static struct strings said;
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	if (muted || match_string(said.all, said.count, text) >= 0) {
		free(text);
		return -1;
	}
	array_add(said.all, said.count, text);
	return complain("%s", text);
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

char *make_plain(char *name)
{
	for (char *at = name; *at; at++)
		*at = plain_char(*at);
	return name;
}

char *printable(char *text)
{
	char *at;

	for (at = text; *at; at++) {
		if (*at < ' ' || *at > '~')
			*at = '?';
	}
	return text;
}

char *shell_word(const char *text)
{
	struct bytes word = { 0 };
	bool plain = *text, quotable = true;

	for (const char *at = text; *at; at++) {
		plain &= isalnum((u8)*at) || strchr("+,-./:=@_", *at);
		quotable &= isprint((u8)*at) && *at != '\'';
	}
	if (quotable)
		return xasprintf(plain ? "%s" : "'%s'", text);
	bytes_printf(&word, "$'");
	for (const char *at = text; *at; at++)
		bytes_printf(&word, plain_char(*at) == *at && *at != '\'' ? "%c" : "\\x%02x", (u8)*at);
	bytes_printf(&word, "'");
	return (char *)word.data;
}
