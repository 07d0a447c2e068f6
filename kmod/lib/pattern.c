// SPDX-License-Identifier: GPL-2.0
#include "pattern.h"

#define BLANKS		" \t\r\n\v\f"
#define HEX_DIGITS	"0123456789abcdefABCDEF"

static bool one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static const char *skip_blanks(const char *at)
{
	return at + strspn(at, BLANKS);
}

/* Skips blanks, the punctuation of lists, quotes, byte order marks and no-break spaces. */
static const char *skip_separators(const char *at)
{
	for (;;) {
		at += strspn(at, BLANKS ",;\"'`");
		if (starts_with(at, "\xef\xbb\xbf"))
			at += 3;
		else if (starts_with(at, "\xc2\xa0"))
			at += 2;
		else
			return at;
	}
}

/* Skips what stands before a name in /proc/kallsyms, in an oops and in kftrace's own stacks. */
static const char *skip_pasted_prefix(const char *at)
{
	const char *type = skip_blanks(at + strspn(at, HEX_DIGITS));

	if (strspn(at, HEX_DIGITS) == 16 && type > at + 16 && isalpha((u8)type[0]) &&
	    one_of(type[1], BLANKS))
		return skip_blanks(type + 1);
	if (starts_with(at, "=> ") || starts_with(at, "? "))
		return skip_blanks(at + 2);
	return at;
}

/*
 * Returns the end of the name or glob at @at, or NULL if a '[' is not closed. @also lists
 * further characters that the name may have.
 */
static const char *name_end(const char *at, const char *also)
{
	for (;; at++) {
		if (*at == '[') {
			at += strcspn(at, "]" BLANKS);
			if (*at != ']')
				return NULL;
		} else if (!((u8)*at < 0x80 && isalnum((u8)*at)) && !one_of(*at, "_.$*?") &&
			   !one_of(*at, also)) {
			return at;
		}
	}
}

static int read_name(const char **at, char *out, size_t room, const char *also,
		     struct kft_parse_error *error)
{
	const char *end = name_end(*at, also);
	size_t size;

	if (!end)
		return kft_reject(error, strchr(*at, '['), "this '[' has no ']'");
	size = (size_t)(end - *at);
	if (size >= room)
		return kft_reject(error, *at, "name too long: at most %zu characters", room - 1);
	memcpy(out, *at, size);
	out[size] = '\0';
	*at = end;
	return 0;
}

static int read_module(const char **at, struct kft_pattern *pattern, struct kft_parse_error *error)
{
	char *module = pattern->module, *c;
	int err = read_name(at, module, sizeof(pattern->module), "-", error);
	bool in_class = false;
	size_t size;

	if (err)
		return err;
	size = strlen(module);
	if (size > 3 && !strcmp(module + size - 3, ".ko"))
		module[size - 3] = '\0';
	if (!size)
		return kft_reject(error, *at, "expected a module name");
	for (c = module; *c; c++) {
		in_class = *c == '[' || (in_class && *c != ']');
		if (*c == '-' && !in_class)
			*c = '_';
	}
	return 0;
}

/* Skips the "()" of source code, or the "+0x1c/0x40" of a backtrace. */
static const char *skip_pasted_suffix(const char *at)
{
	if (starts_with(at, "()"))
		return at + 2;
	if (starts_with(at, "+0x"))
		at += 3 + strspn(at + 3, HEX_DIGITS);
	if (starts_with(at, "/0x"))
		at += 3 + strspn(at + 3, HEX_DIGITS);
	return at;
}

/*
 * Reads " [module]", or " [module build-id]" as an oops has it. If more of a name follows the
 * closing bracket, it is instead a character class that begins the next pattern.
 */
static int read_pasted_module(const char **at, struct kft_pattern *pattern,
			      struct kft_parse_error *error)
{
	const char *in = skip_blanks(*at), *close;
	int err;

	if (*in != '[')
		return 0;
	close = strchr(in, ']');
	if (!close)
		return kft_reject(error, in, "this '[' has no ']'");
	if (name_end(close + 1, "") != close + 1)
		return 0;
	in++;
	err = read_module(&in, pattern, error);
	if (err)
		return err;
	in = skip_blanks(in);
	if (in + strspn(in, HEX_DIGITS) != close)
		return kft_reject(error, in, "expected ']' after the module name");
	*at = close + 1;
	return 0;
}

static int read_spec(const char **at, struct kft_pattern *pattern, struct kft_parse_error *error)
{
	const char *open = skip_blanks(*at), *close;
	bool quoted = false;

	if (*open != '{')
		return 0;
	for (close = open; *close != '}' || quoted; close++) {
		if (!*close)
			return kft_reject(error, open, "this '{' has no '}' on its line");
		quoted ^= *close == '"';
	}
	pattern->spec = open + 1;
	pattern->spec_size = (size_t)(close - open - 1);
	*at = close + 1;
	return 0;
}

static int read_name_and_module(const char **at, struct kft_pattern *pattern,
				struct kft_parse_error *error)
{
	int err = read_name(at, pattern->name, sizeof(pattern->name), "", error);

	if (err)
		return err;
	if (pattern->name[0])
		*at = skip_pasted_suffix(*at);
	else if (**at == ':')
		memcpy(pattern->name, "*", 2);
	else
		return kft_reject(error, *at, "expected a function name, a glob or :mod:MODULE");

	if (**at != ':')
		return read_pasted_module(at, pattern, error);
	if (!starts_with(*at, ":mod:"))
		return kft_reject(error, *at, "only ':mod:MODULE' can follow a name");
	*at += strlen(":mod:");
	return read_module(at, pattern, error);
}

int kft_pattern_next(const char **line, struct kft_pattern *pattern, struct kft_parse_error *error)
{
	const char *at = skip_separators(*line);
	int err;

	if (!*at || *at == '#')
		return 0;
	pattern->module[0] = '\0';
	pattern->spec = NULL;
	pattern->spec_size = 0;
	pattern->remove = *at == '!';
	at = skip_pasted_prefix(at + pattern->remove);
	pattern->start = at;

	err = read_name_and_module(&at, pattern, error);
	if (!err)
		err = read_spec(&at, pattern, error);
	if (err)
		return err;
	if (*at && *at != '#' && skip_separators(at) == at)
		return kft_reject(error, at, "this character cannot be part of a pattern");
	*line = at;
	return 1;
}

bool kft_is_glob(const char *name)
{
	return strpbrk(name, "*?[");
}

size_t kft_base_length(const char *symbol)
{
	return *symbol ? 1 + strcspn(symbol + 1, ".") : 0;
}

size_t kft_cold_prefix(const char *symbol)
{
	const char *cold = strstr(symbol, ".cold");

	return cold && (!cold[5] || cold[5] == '.') ? (size_t)(cold - symbol) : 0;
}

static bool base_matches(const char *glob, const char *symbol)
{
	size_t size = kft_base_length(symbol);
	char base[KFT_NAME_MAX];

	if (!symbol[size] || size >= sizeof(base))
		return false;
	memcpy(base, symbol, size);
	base[size] = '\0';
	return glob_match(glob, base);
}

bool kft_name_matches(const char *name, const char *symbol)
{
	size_t size = strcspn(name, "*?[");

	if (strncmp(name, symbol, size) != 0)
		return false;
	if (!name[size])
		return !symbol[size] || symbol[size] == '.';
	return glob_match(name, symbol) || base_matches(name, symbol);
}

bool kft_module_matches(const char *module, const char *image)
{
	/* ":mod:*" means every module, as it does to ftrace, and so not the kernel. */
	if (!strcmp(image, KFT_KERNEL_NAME))
		return !*module || !strcmp(module, image);
	return !*module || glob_match(module, image);
}
