// SPDX-License-Identifier: GPL-2.0
#include "trace/event.h"
#include "views/event_format.h"

static const char *cause_name(unsigned int cause)
{
	if (1U << cause == KFT_GAP_OVERWRITTEN)
		return "overwritten";
	if (1U << cause == GAP_CUT)
		return "cut";
	return 1U << cause == GAP_DAMAGED ? "damaged" : kft_cause_name(cause);
}

char *put_causes(char *at, u16 causes, const char *quote, const char *separator)
{
	while (causes) {
		at = put_string(at, quote);
		at = put_string(at, cause_name(__builtin_ctz(causes)));
		at = put_string(at, quote);
		causes &= causes - 1;
		if (causes)
			at = put_string(at, separator);
	}
	return at;
}
