/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How both tools end. */
#ifndef LIB_STATUS_H
#define LIB_STATUS_H

enum exit_status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_REGRESSED = 3,
	STATUS_UNSURE = 4,
};

/**
 * status_flush() - make lost output a failure
 * @status: what the command returned
 *
 * Return: @status, or STATUS_FAILED with a message if the command succeeded
 * and stdout could not be written.
 */
int status_flush(int status);

#endif /* LIB_STATUS_H */
