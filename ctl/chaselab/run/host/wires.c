// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <linux/if_tun.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <kchase/base.h>

#include "run/host/sysfs.h"
#include "run/host/wires.h"
#include "util/error.h"
#include "util/process.h"

#define TUN    "/dev/net/tun"
#define VHOST  "/dev/vhost-net"
#define BRIDGE "fleet"

/**
 * struct wires - the network
 * @count: of its ends
 * @ends: theirs, or -1
 * @ports: ours, of sockets; one more tells the thread to end
 * @thread: moves the frames between @ports, or NULL
 * @error: why the taps could not be made
 */
struct wires {
	unsigned int count;
	int *ends;
	struct pollfd *ports;
	GThread *thread;
	GError *error;
};

static struct wires *wires_new(unsigned int count)
{
	struct wires *self = g_new0(struct wires, 1);
	unsigned int i;

	self->count = count;
	self->ends = g_new(int, count + 1);
	self->ports = g_new(struct pollfd, count + 1);
	for (i = 0; i <= count; i++) {
		self->ends[i] = -1;
		self->ports[i] = (struct pollfd){ -1, POLLIN, 0 };
	}
	return self;
}

bool wires_check_taps(GError **error)
{
	if (geteuid())
		return lab_fail(error, "network = vhost needs root");
	return (sysfs_exists(TUN) && sysfs_exists(VHOST)) ||
	       lab_fail(error, "network = vhost needs " TUN " and " VHOST
			       ": load the module vhost_net");
}

static bool bring_up(int control, struct ifreq request)
{
	request.ifr_flags = IFF_UP;
	return !ioctl(control, SIOCSIFFLAGS, &request);
}

static bool add_tap(int control, int *fd)
{
	struct ifreq tap = { .ifr_flags = IFF_TAP | IFF_NO_PI | IFF_VNET_HDR };
	struct ifreq bridge = { .ifr_name = BRIDGE };
	g_autofree char *path = sysfs_path(TUN);

	*fd = open(path, O_RDWR | O_CLOEXEC);
	if (*fd < 0 || ioctl(*fd, TUNSETIFF, &tap))
		return false;
	bridge.ifr_ifindex = (int)if_nametoindex(tap.ifr_name);
	return !ioctl(control, SIOCBRADDIF, &bridge) && bring_up(control, tap);
}

/* Only this thread enters the namespace. The taps keep it alive. */
static void *make_taps(void *data)
{
	int control = unshare(CLONE_NEWNET) ?
			      -1 :
			      socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	bool ok = control >= 0 && !ioctl(control, SIOCBRADDBR, BRIDGE) &&
		  bring_up(control, (struct ifreq){ .ifr_name = BRIDGE });
	struct wires *self = data;
	unsigned int i;

	for (i = 0; ok && i < self->count; i++)
		ok = add_tap(control, &self->ends[i]);
	if (!ok)
		lab_fail(
			&self->error,
			"cannot make a bridge with %u taps: %s; set network = socket",
			self->count, g_strerror(errno));
	close_and_clear(&control);
	return NULL;
}

struct wires *wires_of_taps(unsigned int count, GError **error)
{
	struct wires *self = wires_new(count);

	if (wires_check_taps(&self->error))
		g_thread_join(g_thread_new("taps", make_taps, self));
	if (!self->error)
		return self;
	g_propagate_error(error, self->error);
	wires_free(self);
	return NULL;
}

/* Like any switch, it drops what a port has no room for. */
static void forward(const struct wires *self, unsigned int from)
{
	u8 frame[65536];
	ssize_t size =
		recv(self->ports[from].fd, frame, sizeof(frame), MSG_DONTWAIT);
	unsigned int i;

	if (size < ETH_HLEN)
		return;
	for (i = 0; i < self->count; i++)
		if (i != from &&
		    (frame[0] & 1 || frame[4] * 256U + frame[5] == i + 1))
			send(self->ports[i].fd, frame, size,
			     MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void *run_switch(void *data)
{
	struct wires *self = data;
	unsigned int i;

	while (!self->ports[self->count].revents)
		if (poll(self->ports, self->count + 1, -1) > 0)
			for (i = 0; i < self->count; i++)
				if (self->ports[i].revents)
					forward(self, i);
	return NULL;
}

struct wires *wires_of_sockets(unsigned int count, GError **error)
{
	struct wires *self = wires_new(count);
	unsigned int i;
	int pair[2];

	for (i = 0; i <= count; i++) {
		if (socketpair(AF_UNIX,
			       SOCK_CLOEXEC |
				       (i < count ? SOCK_DGRAM : SOCK_STREAM),
			       0, pair)) {
			lab_fail_errno(error, "the guests' network");
			wires_free(self);
			return NULL;
		}
		self->ends[i] = pair[0];
		self->ports[i].fd = pair[1];
	}
	self->thread = g_thread_new("switch", run_switch, self);
	return self;
}

int wires_end(const struct wires *wires, unsigned int index)
{
	return wires->ends[index];
}

void wires_free(struct wires *wires)
{
	unsigned int i;

	if (!wires)
		return;
	close_and_clear(&wires->ends[wires->count]);
	if (wires->thread)
		g_thread_join(wires->thread);
	for (i = 0; i <= wires->count; i++) {
		close_and_clear(&wires->ends[i]);
		close_and_clear(&wires->ports[i].fd);
	}
	g_free(wires->ports);
	g_free(wires->ends);
	g_free(wires);
}
