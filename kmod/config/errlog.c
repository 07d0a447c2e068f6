// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/mutex.h>

#include "errlog.h"
#include "lib/escape.h"

#define ENTRIES		16
#define SHOWN		160	/* how many bytes of a line are shown around the caret */

/* The entries are static, so that running out of memory can be logged too. */
static struct entry {
	u64 ns;
	char file[64];
	char why[sizeof_field(struct kft_parse_error, why)];
	char line[KFT_ESCAPED_SIZE(SHOWN) + 2 * sizeof("...")];
	int caret;	/* its column in @line, or -1 if there is no line */
} entries[ENTRIES];

static unsigned int first, next;
static DEFINE_MUTEX(lock);

static void quote_line(struct entry *entry, const char *line, const char *at)
{
	size_t before = at ? at - line : 0, skipped = before - min_t(size_t, before, SHOWN / 2);
	size_t after = strnlen(line + before, SHOWN / 2 + 1);
	char *out = entry->line, *c;

	if (skipped)
		out += sprintf(out, "...");
	out += kft_escape(out, line + skipped, before - skipped, 0);
	/* Count characters, not the continuation bytes of UTF-8. */
	for (entry->caret = 0, c = entry->line; c < out; c++)
		entry->caret += (*c & 0xc0) != 0x80;
	out += kft_escape(out, line + before, min_t(size_t, after, SHOWN / 2), 0);
	if (after > SHOWN / 2)
		sprintf(out, "...");
}

void kft_errlog_add(const char *file, const char *line, const struct kft_parse_error *error)
{
	struct entry *entry;
	char *c;

	mutex_lock(&lock);
	entry = &entries[next++ % ENTRIES];
	if (next - first > ENTRIES)
		first++;
	entry->ns = ktime_get_ns();
	strscpy(entry->file, file, sizeof(entry->file));
	strscpy(entry->why, error->why, sizeof(entry->why));
	for (c = entry->why; *c; c++)
		if (!isascii(*c) || !isprint(*c))
			*c = '?';
	entry->caret = -1;
	if (line)
		quote_line(entry, line, error->at);
	mutex_unlock(&lock);
}

int kft_errlog_show(struct seq_file *out, void *unused)
{
	unsigned int i;

	mutex_lock(&lock);
	for (i = first; i != next; i++) {
		const struct entry *entry = &entries[i % ENTRIES];

		seq_printf(out, "[%5llu.%06llu] %s: error: %s\n", entry->ns / NSEC_PER_SEC,
			   entry->ns % NSEC_PER_SEC / NSEC_PER_USEC, entry->file, entry->why);
		if (entry->caret >= 0)
			seq_printf(out, "  Command: %s\n           %*s^\n", entry->line,
				   entry->caret, "");
	}
	mutex_unlock(&lock);
	return 0;
}

void kft_errlog_clear(void)
{
	mutex_lock(&lock);
	first = next;
	mutex_unlock(&lock);
}
