// SPDX-License-Identifier: GPL-2.0
/* The file "marker". Each write to it records one event with the text that was written. */
#include <linux/module.h>
#include <linux/slab.h>

#include "config/errlog.h"
#include "files.h"
#include "probe/marker.h"

static ssize_t marker_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	size_t length = min_t(size_t, size, KFT_MARKER_MAX + sizeof("\r\n"));
	char *text = memdup_user_nul(from, length);
	struct kft_parse_error error;
	ssize_t result = size;

	if (IS_ERR(text))
		return PTR_ERR(text);
	if (length && text[length - 1] == '\n')
		length -= 1 + (length > 1 && text[length - 2] == '\r');

	if (length > KFT_MARKER_MAX) {
		kft_reject(&error, NULL, "marker too long: at most %d bytes", KFT_MARKER_MAX);
		kft_errlog_add("marker", text, &error);
		result = -E2BIG;
	} else if (length) {
		text[length] = '\0';
		kft_marker_write(text, length);
	}
	kfree(text);
	return result;
}

static const struct file_operations marker_fops = {
	.owner = THIS_MODULE,
	.open = stream_open,
	.write = marker_write,
};

void kft_marker_file_create(struct kft_dir top)
{
	kft_file_create(top, "marker", &marker_fops, NULL);
}
