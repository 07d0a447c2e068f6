// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "views/html.h"

void view_html(struct paths *paths, const char *title, struct writer *out)
{
	complain("the page is not written yet");
}
