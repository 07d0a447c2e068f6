// SPDX-License-Identifier: GPL-2.0
#include "parse_error.h"

int kft_reject(struct kft_parse_error *error, const char *at, const char *format, ...)
{
	va_list args;

	error->at = at;
	va_start(args, format);
	vsnprintf(error->why, sizeof(error->why), format, args);
	va_end(args);
	return -EINVAL;
}
