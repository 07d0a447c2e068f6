// SPDX-License-Identifier: GPL-2.0
/* The commands that take an address: x and sym. */
#include "base/message.h"
#include "base/number.h"
#include "monitor/kernel.h"
#include "monitor/monitor.h"

#define ROW		16
#define BYTES_DEFAULT	64
#define BYTES_MAX	4096

/* Takes a number with 0x, or all 16 digits as the kernel prints them. */
static bool parse_address(const char *text, u64 *address)
{
	if (!strncmp(text, "0x", 2))
		return parse_number(text + 2, 16, address);
	return strlen(text) == 16 && parse_number(text, 16, address);
}

/* @text is NAME or MODULE::NAME. */
static int find_global(char *text, struct kernel_symbol *symbol)
{
	char *colons = strstr(text, "::");
	const char *name = colons ? colons + 2 : text;
	int count;

	if (colons)
		*colons = '\0';
	count = kernel_find_name(name, colons ? text : NULL, symbol);
	if (!count)
		complain("'%s' is neither a symbol nor an address that begins with 0x", shown(name));
	return count > 0 ? 0 : -1;
}

static void show_row(struct writer *out, u64 address, const u8 *bytes, size_t size)
{
	size_t i;

	writer_printf(out, "0x%016llx:", address);
	for (i = 0; i < size; i++)
		writer_printf(out, " %02x", bytes[i]);
	writer_printf(out, "%*s", (int)(3 * (ROW - size) + 2), "");
	for (i = 0; i < size; i++)
		writer_printf(out, "%c", bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.');
	writer_printf(out, "\n");
}

int monitor_x(struct monitor *monitor, char *text)
{
	char *where = take_word(&text);
	u64 size = BYTES_DEFAULT;
	struct kernel_symbol symbol;
	u8 bytes[BYTES_MAX];
	ssize_t got, at;
	bool io;

	if (*text && (!parse_number(text, 10, &size) || !size || size > BYTES_MAX))
		return complain("x: '%s' is no number of bytes from 1 to %d", shown(text), BYTES_MAX);
	if (!parse_address(where, &symbol.address) && find_global(where, &symbol))
		return -1;
	got = kernel_read_some(symbol.address, bytes, size, &io);
	if (got < 0)
		return -1;
	for (at = 0; at < got; at += ROW)
		show_row(monitor->out, symbol.address + (u64)at, bytes + at,
			 got - at < ROW ? (size_t)(got - at) : ROW);
	if (io)
		writer_printf(monitor->out, "0x%016llx: <io>\n", symbol.address + (u64)got);
	writer_flush(monitor->out);
	return (u64)got == size || io ? 0 : kernel_unreadable(symbol.address + (u64)got);
}

int monitor_sym(struct monitor *monitor, char *text)
{
	struct kernel_symbol symbol;
	size_t cold;
	u64 address;

	if (parse_address(text, &address)) {
		if (kernel_find_address(address, &symbol))
			return -1;
	} else {
		if (find_global(text, &symbol))
			return -1;
		address = symbol.address;
	}
	cold = kft_cold_prefix(symbol.name);
	if (cold)
		symbol.name[cold] = '\0';
	writer_printf(monitor->out, "0x%016llx %s", address, printable(symbol.name));
	if (cold)
		writer_printf(monitor->out, " (0x%llx into its cold part)",
			      address - symbol.address);
	else if (address != symbol.address)
		writer_printf(monitor->out, "+0x%llx", address - symbol.address);
	writer_printf(monitor->out, " [%s]\n", printable(symbol.image));
	return 0;
}
