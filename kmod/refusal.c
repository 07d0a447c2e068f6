// SPDX-License-Identifier: GPL-2.0
#include "refusal.h"

int kft_refuse(struct kft_refusal *refusal, const char *at, const char *format, ...)
{
	va_list args;

	refusal->at = at;
	va_start(args, format);
	vsnprintf(refusal->why, sizeof(refusal->why), format, args);
	va_end(args);
	return -EINVAL;
}
