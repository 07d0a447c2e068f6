// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <wchar.h>

#include "base/array.h"
#include "views/marks.h"
#include "views/text_width.h"

static int wide_char_width(wchar_t character)
{
	static locale_t utf8;
	locale_t before;
	int width;

	/* The user's locale may be another, but what is printed is UTF-8 in any case. */
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	before = uselocale(utf8);
	width = wcwidth(character);
	uselocale(before);
	return width < 0 ? 2 : width;
}

/* Passes what must not be cut: a character, an escape such as \x0a, a colour or a mark. */
static inline const char *skip_unit(const char *at, const char *end, int *width)
{
	u8 first = (u8)*at++;
	wchar_t character;

	if (first >= ' ' && first < 0x80) {
		int more = 0;

		if (first == '\\' && at < end)
			more = MIN(*at == 'x' ? 3 : 1, (int)(end - at));
		*width += 1 + more;
		return at + more;
	}
	if (first == '\033')
		return MIN(find_mark(at, end, 'm') + 1, end);
	if (first < ' ')
		return at;
	character = first & (first < 0xe0 ? 0x1f : first < 0xf0 ? 0x0f : 0x07);
	for (int i = 0; i < 3 && at < end && (*at & 0xc0) == 0x80; i++)
		character = character << 6 | (*at++ & 0x3f);
	*width += wide_char_width(character);
	return at;
}

int text_width(const char *at, const char *end)
{
	static const bool is_plain[256] = { [' ' ... '['] = true, [']' ... '~'] = true };
	int width = 0;

	while (at < end) {
		if (is_plain[(u8)*at]) {
			at++;
			width++;
		} else {
			at = skip_unit(at, end, &width);
		}
	}
	return width;
}

const char *skip_columns(const char *at, const char *end, int room)
{
	for (int width = 0; at < end;) {
		const char *next = skip_unit(at, end, &width);

		if (width > room)
			break;
		at = next;
	}
	return at;
}
