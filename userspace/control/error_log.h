/* SPDX-License-Identifier: GPL-2.0 */
/* The module's reasons for refusing a write. */
#ifndef CONTROL_ERROR_LOG_H
#define CONTROL_ERROR_LOG_H

/* The newest entry of @log without its time, or NULL if there is none. The caller frees it. */
char *error_log_last(const char *log);

#endif /* CONTROL_ERROR_LOG_H */
