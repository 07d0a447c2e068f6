// SPDX-License-Identifier: GPL-2.0
#include "views/parts.h"

char *put_causes(char *at, u16 causes, const char *quote, const char *separator)
{
	while (causes) {
		unsigned int cause = __builtin_ctz(causes);
		bool overwritten = 1U << cause == KFT_GAP_OVERWRITTEN;

		at = put_string(at, quote);
		at = put_string(at, overwritten ? "overwritten" : kft_cause_name(cause));
		at = put_string(at, quote);
		causes &= causes - 1;
		if (causes)
			at = put_string(at, separator);
	}
	return at;
}
