// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Parts of libnl that chasectl never calls look up host and protocol names.
 * glibc can do that only through shared libraries, and says so at every static
 * link. These take the place of its functions, and find nothing.
 */
#include <netdb.h>
#include <stddef.h>

int getaddrinfo(const char *name, const char *service,
		const struct addrinfo *req, struct addrinfo **pai)
{
	(void)name, (void)service, (void)req, (void)pai;
	return EAI_FAIL;
}

struct protoent *getprotobyname(const char *name)
{
	(void)name;
	return NULL;
}

struct protoent *getprotobynumber(int proto)
{
	(void)proto;
	return NULL;
}

int getprotobyname_r(const char *name, struct protoent *result_buf, char *buf,
		     size_t buflen, struct protoent **result)
{
	(void)name, (void)result_buf, (void)buf, (void)buflen;
	*result = NULL;
	return 0;
}

int getprotobynumber_r(int proto, struct protoent *result_buf, char *buf,
		       size_t buflen, struct protoent **result)
{
	(void)proto, (void)result_buf, (void)buf, (void)buflen;
	*result = NULL;
	return 0;
}
