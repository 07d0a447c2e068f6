// SPDX-License-Identifier: GPL-2.0
/* Looks up symbols in /proc/kallsyms, and reads kernel memory through the module. */
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "control/files.h"
#include "monitor/kernel.h"
#include "symbols/kallsyms.h"

#define KERNEL_BIT	(1ULL << 63)

static void keep(struct kernel_symbol *found, const struct kallsym *symbol)
{
	found->address = symbol->address;
	snprintf(found->name, sizeof(found->name), "%s", symbol->name);
	snprintf(found->image, sizeof(found->image), "%s", symbol->module ?: KFT_KERNEL_NAME);
}

int kernel_find_name(const char *name, const char *image, struct kernel_symbol *found)
{
	const struct kallsym *symbol;
	int count = 0;

	for (size_t left = kallsyms_named(name, &symbol); left--; symbol++) {
		if (image && !kft_module_matches(image, kallsym_image(symbol)))
			continue;
		keep(found, symbol);
		count++;
	}
	kallsyms_forget();
	if (count > 1)
		return complain("%d symbols are named '%s'" MORE
				"give the address, or the module, as in %s::%s", count, found->name,
				found->image, found->name);
	if (count && !(found->address & KERNEL_BIT))
		return complain("'%s' has no address: it is per CPU, or kptr_restrict hides it",
				found->name);
	return count;
}

/* kallsyms has no sizes, so a symbol is taken to end where the next one of its image begins. */
int kernel_find_address(u64 address, struct kernel_symbol *found)
{
	char *text __free(free) = kallsyms_read(""), *rest = text;
	struct kallsym symbol, below = { .name = "" }, above = { .address = ~0ULL };
	bool inside;

	if (!text)
		return -1;
	while (kallsyms_next(&rest, &symbol)) {
		if (symbol.address <= address && symbol.address > below.address)
			below = symbol;
		else if (symbol.address > address && symbol.address < above.address)
			above = symbol;
	}
	inside = (below.address & KERNEL_BIT) &&
		 (below.address == address ||
		  (above.name && !strcmp(below.module ?: "", above.module ?: "")));
	keep(found, &below);
	return inside ? 0 : complain("no symbol is known to hold 0x%llx", address);
}

ssize_t kernel_read_some(u64 address, void *to, size_t size, bool *io)
{
	int fd = control_open("memory", O_RDONLY);
	size_t done = 0;

	*io = false;
	if (fd < 0)
		return -1;
	while (done < size && (address & KERNEL_BIT)) {
		ssize_t got = pread(fd, (u8 *)to + done, size - done,
				    (off_t)(address & ~KERNEL_BIT));

		/* A read of no bytes tells whether a device is the reason. */
		*io = got < 0 && pread(fd, to, 0, (off_t)(address & ~KERNEL_BIT)) && errno == ENXIO;
		if (got <= 0)
			break;
		done += (size_t)got;
		address += (u64)got;
	}
	close(fd);
	return (ssize_t)done;
}

int kernel_unreadable(u64 address)
{
	return complain("cannot read memory at 0x%llx: %s", address,
			address & KERNEL_BIT ? "nothing readable is mapped there" :
					       "it is no kernel address");
}

int kernel_read(u64 address, void *to, size_t size)
{
	bool io;
	ssize_t got = kernel_read_some(address, to, size, &io);

	if (got < 0)
		return -1;
	if (io)
		return -ENXIO;
	return (size_t)got == size ? 0 : kernel_unreadable(address + (u64)got);
}
