/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what --follow cannot follow on this kernel. The caller frees each list of names. */
#ifndef DIAGNOSE_FOLLOW_H
#define DIAGNOSE_FOLLOW_H

/* The mechanisms that the module's file "handoffs", whose text this is, follows in the way @how. */
char *follow_mechanisms(const char *handoffs, const char *how);

/* The built-in and the system's links that lack their functions. NULL if they cannot be read. */
char *follow_missing_links(void);

#endif /* DIAGNOSE_FOLLOW_H */
