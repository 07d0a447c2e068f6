/* SPDX-License-Identifier: GPL-2.0 */
/* The files of page/, as strings. */
#ifndef VIEWS_PAGE_H
#define VIEWS_PAGE_H

extern const char page_html[], page_style[], page_script[];

#endif /* VIEWS_PAGE_H */
