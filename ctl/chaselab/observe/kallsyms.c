// SPDX-License-Identifier: GPL-2.0-or-later
#include "observe/kallsyms.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"
#include "util/process.h"

/* A distribution's kernel has some 10 MiB. */
#define MAX_COPY_BYTES (64U << 20)

struct copy {
	struct task task;
	struct member *member;
	int fd;
	size_t bytes;
	GError *trouble;
};

struct kallsyms {
	struct fleet *fleet;
	unsigned int count;
	struct copy copies[];
};

static void save(struct task *task, const char *data, size_t size)
{
	struct copy *copy = task->data;

	copy->bytes += size;
	if (copy->bytes > MAX_COPY_BYTES)
		fleet_fail(copy->member, "sent over %u MiB of symbols",
			   MAX_COPY_BYTES >> 20);
	else if (!copy->trouble && !file_write(copy->fd, data, size))
		lab_fail(&copy->trouble,
			 "cannot save a guest's symbols in %s: %s",
			 g_get_tmp_dir(), g_strerror(errno));
}

static bool start(struct copy *copy, struct member *member)
{
	copy->member = member;
	copy->task.on_stdout = save;
	copy->task.data = copy;
	copy->fd = file_open_temporary(&copy->trouble);
	return copy->fd >= 0 &&
	       fleet_exec(member, &copy->task,
			  ARGV("sh", "-c",
			       "cat /proc/kallsyms; echo; cat /proc/modules"));
}

struct kallsyms *kallsyms_fetch(struct fleet *fleet)
{
	struct kallsyms *all =
		g_malloc0(sizeof(*all) + fleet->count * sizeof(struct copy));

	all->fleet = fleet;
	while (all->count < fleet->count) {
		unsigned int next = all->count++;

		if (!start(&all->copies[next], &fleet->members[next]))
			break;
	}
	return all;
}

bool kallsyms_done(const struct kallsyms *all)
{
	unsigned int i;

	for (i = 0; i < all->count; i++)
		if (!all->copies[i].task.done)
			return false;
	return true;
}

const char *kallsyms_trouble(const struct kallsyms *all)
{
	unsigned int i;

	for (i = 0; i < all->count; i++)
		if (all->copies[i].trouble)
			return all->copies[i].trouble->message;
	return NULL;
}

bool kallsyms_wait(struct kallsyms *all)
{
	u64 deadline_ns = loop_after(all->fleet->grace_ns);
	struct copy *copy = all->copies;

	while (copy < all->copies + all->count && fleet_well(all->fleet)) {
		if (copy->task.done || copy->trouble)
			copy++;
		else if (!loop_step(deadline_ns))
			return fleet_fail(copy->member,
					  "hung while it listed its symbols");
	}
	return fleet_well(all->fleet);
}

int kallsyms_fd(const struct kallsyms *all, unsigned int guest)
{
	return all->copies[guest].fd;
}

void kallsyms_free(struct kallsyms *all)
{
	unsigned int i;

	for (i = 0; all && i < all->count; i++) {
		close_and_clear(&all->copies[i].fd);
		g_clear_error(&all->copies[i].trouble);
	}
	g_free(all);
}
