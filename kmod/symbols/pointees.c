// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "arch/percpu.h"
#include "pointees.h"

/* Whether @address is in the kernel's own image. Other symbols are printed with " [owner]". */
static bool in_kernel_image(char *text, unsigned long address)
{
	sprint_symbol(text, address);
	return strchr(text, '+') && !strchr(text, '[');
}

/* _end is not exported. Without CONFIG_KALLSYMS_ALL, this gives about the end of the text. */
static unsigned long kernel_end(unsigned long text_end)
{
	unsigned long last = text_end - 1, step;
	char text[KSYM_SYMBOL_LEN];

	for (step = SZ_1G; step; step /= 2)
		if (last + step > last && in_kernel_image(text, last + step))
			last += step;
	return last + 1;
}

/*
 * The pointers of modules' and of allocated per-CPU variables follow those of the kernel's own, and
 * so may have the value of some unrelated symbol.
 */
static bool is_later_percpu(unsigned long address)
{
	return (long)(address - kft_percpu_anchor_pointer()) >= -PERCPU_MODULE_RESERVE &&
	       kft_is_percpu_pointer(address);
}

/*
 * The kernel keeps no sizes, and strings without a name lie between its variables. So only a
 * variable's first byte is known to be its own.
 */
static bool find_kernel_variable(const struct kft_image *image, unsigned long address,
				 struct kft_pointee *found)
{
	char *offset;

	if (address < image->ranges[0].end || !in_kernel_image(found->text, address))
		return false;
	offset = strstr(found->text, "+0x0/");
	if (!offset || is_later_percpu(address))
		return false;
	*offset = '\0';
	found->address = address;
	found->size = 1;
	found->name = found->text;
	found->kind = 'd';
	return true;
}

static bool is_within(const struct kft_extent *range, unsigned long address)
{
	return address >= range->start && address < range->end;
}

bool kft_pointee_find(const struct kft_image *image, unsigned long address,
		      struct kft_pointee *found)
{
	const struct kft_symbol *function = kft_symbol_at(image, address);
	u32 i;

	if (function) {
		found->address = function->address;
		found->size = function->size;
		found->name = kft_symbol_name(image, function);
		found->kind = function->init ? 'i' : 't';
		return true;
	}
	if (!image->id)
		return find_kernel_variable(image, address, found);
	if (!is_within(&image->ranges[1], address) && !is_within(&image->ranges[3], address))
		return false;
	for (i = 0; i < image->nr_objects; i++) {
		const struct kft_object *object = &image->objects[i];

		if (address - object->address >= object->size)
			continue;
		found->address = object->address;
		found->size = object->size;
		found->name = image->names + object->name;
		found->kind = object->init ? 'e' : 'd';
		return true;
	}
	return false;
}

void kft_pointee_ranges_show(struct seq_file *out, const struct kft_image *image)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(image->ranges); i++) {
		const struct kft_extent *range = &image->ranges[i];

		if (range->end)
			seq_printf(out, "range %u %lx %lx\n", image->id, range->start,
				   image->id ? range->end : kernel_end(range->end));
	}
}
