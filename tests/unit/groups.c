// SPDX-License-Identifier: GPL-2.0-or-later
/* Groups, lists, variables and events in an experiment file. */
#include <setjmp.h>
#include <stdint.h>

#include "experiment/event.h"
#include "experiment/experiment.h"
#include "run/fleet/placement.h"

#include <cmocka.h>

#define HEAD "[experiment]\njob = lock\n"
#define PAIR \
	"[group a]\njob = wake\nvcpus = 1\n[group b]\nrole = load\nguests = 3\njob = stream -t {vcpus}\n"

static struct experiment *parse(const char *text)
{
	g_autoptr(GError) error = NULL;
	struct experiment *experiment =
		experiment_parse("x.ini", text, strlen(text), &error);

	if (!experiment)
		fail_msg("%s", error->message);
	return experiment;
}

static const struct settings *group_of(const struct experiment *file,
				       unsigned int cell, unsigned int group)
{
	return settings_group(&file->cells[cell].settings, group);
}

static void an_arm_reaches_one_group(void **state G_GNUC_UNUSED)
{
	g_autoptr(experiment_t) file = parse(
		"[experiment]\nvcpus = 4\nplacement = pinned\n" PAIR
		"[arm free]\n[arm capped]\nB.cgroup.cpu.max = 1 2\nvcpus = 6\n[arm alone]\nb.guests = 0\n");
	g_autoptr(json_object) saved = settings_save(&file->cells[1].settings);
	struct settings copy = {};

	assert_string_equal(settings_value(group_of(file, 0, 1), "job"),
			    "stream -t 4");
	assert_string_equal(settings_value(group_of(file, 1, 1), "job"),
			    "stream -t 6");
	assert_int_equal(group_of(file, 1, 0)->vcpus, 1);
	assert_int_equal(group_of(file, 1, 0)->cgroup->len, 0);
	assert_int_equal(group_of(file, 1, 1)->cgroup->len, 1);
	assert_int_equal(settings_guests(&file->cells[0].settings, 8, NULL), 4);
	assert_null(group_of(file, 2, 1));
	assert_int_equal(placement_first_turn(&file->cells[0].settings,
					      group_of(file, 0, 1)),
			 1);

	assert_true(settings_load(&copy, saved, "/", NULL));
	assert_string_equal(settings_value(settings_group(&copy, 1),
					   "cgroup.cpu.max"),
			    "1 2");
	settings_clear(&copy);
}

static void lists_make_each_combination(void **state G_GNUC_UNUSED)
{
	g_autoptr(experiment_t) file = parse(
		"[experiment]\ncommand = a {hold} ${vcpus} {vcpus} {other} {1,2}\n"
		"[arms]\nhost_cpus = \"\", \"0,2\", 3\n[cases]\nvcpus = 4, 8\nvar.hold = 200ns, 2us\n");
	g_autofree char *cases = g_strjoinv("|", file->cases),
			*arms = g_strjoinv("|", file->arms);

	assert_string_equal(
		cases,
		"vcpus=4 hold=200ns|vcpus=4 hold=2us|vcpus=8 hold=200ns|vcpus=8 hold=2us");
	assert_string_equal(arms, "unset|0,2|3");
	assert_string_equal(file->cells[10].settings.command,
			    "a 2us ${vcpus} 8 {other} {1,2}");
	assert_int_equal(CPU_COUNT(&file->cells[0].settings.host_cpus), 0);
	assert_int_equal(CPU_COUNT(&file->cells[1].settings.host_cpus), 2);
}

static void events_are_in_order_of_time(void **state G_GNUC_UNUSED)
{
	g_autoptr(experiment_t) file =
		parse("[experiment]\nat.10s = run true\n" PAIR
		      "at.1.5s = Migrate post-copy\n");
	const GArray *events = file->cells[0].settings.events;
	const struct event *first = (void *)events->data;

	assert_int_equal(events->len, 2);
	assert_string_equal(first->text, "migrate postcopy");
	assert_int_equal(first->time_ns, 1500000000);
	assert_int_equal(first[0].groups, 2);
	assert_int_equal(first[1].groups, 3);
}

static void a_mistake_has_its_line_and_cause(void **state G_GNUC_UNUSED)
{
	static const char *const files[][2] = {
		{ PAIR "[arm x]\nc.vcpus = 2\n", "x.ini:9: .*group" },
		{ PAIR "[arm x]\nb.vcpu = 2\n", "x.ini:9: .*vcpus" },
		{ PAIR "[arm x]\nb.thp = never\n", "x.ini:9: .*thp" },
		{ PAIR "[arm x]\njob = lock\n",
		  "x.ini:9: job changes nothing" },
		{ PAIR "[arm x]\na.guests = 0\n",
		  "x.ini:9: only a group with role = load" },
		{ PAIR "[arm x]\na.role = load\n",
		  "x.ini:9: nothing is measured" },
		{ PAIR "[group kvm]\n", "x.ini:8: .*cannot be named" },
		{ PAIR "[group c]\n", "x.ini:8: .*no work for group c" },
		{ HEAD "var.x = 1\n", "x.ini:3: .*x" },
		{ HEAD "[arms]\nvcpus = 1,,2\n", "x.ini:4: .*empty value" },
		{ HEAD "[arms]\nvcpus = 1, many\n", "x.ini:4: .*vcpus" },
		{ HEAD "[arms]\nvcpus = 1, 1\n",
		  "x.ini:3: the list makes '1'" },
		{ HEAD "file./etc/passwd = 1\n", "x.ini:3: .*/sys" },
		{ HEAD "file./sys/../etc/passwd = 1\n", "x.ini:3: " },
		{ HEAD "cgroup.cgroup.procs = 1\n", "x.ini:3: " },
		{ HEAD "vcpu_policy = fifo:100\n", "x.ini:3: vcpu_policy" },
		{ HEAD "hugepages = 3m\n",
		  "x.ini:3: hugepages is the size of a page" },
		{ HEAD "guest_nodes = 3\n",
		  "x.ini:3: guest_nodes must divide" },
		{ HEAD "at.5 = age\n", "x.ini:3: " },
		{ HEAD "at.1s = nap\n", "x.ini:3: .*one of pause" },
		{ HEAD "at.1s = pause\n", "x.ini:3: .*pause" },
		{ HEAD "at.29s = pause 2s\n",
		  "x.ini:3: .*does not end within" },
		{ HEAD "at.1s = set vcpus=3\n",
		  "x.ini:3: .*cannot change vcpus" },
		{ HEAD "at.1s = balloon 1g\n",
		  "x.ini:3: .*larger than memory" },
		{ HEAD "share = /tmp\nat.1s = migrate\n",
		  "x.ini:4: .*cannot migrate" },
		{ HEAD "on = host\nat.1s = migrate\n",
		  "x.ini:4: .*needs a guest" },
		{ HEAD "on = host\nguests = 2\n",
		  "x.ini:3: the host runs one job" },
		{ "[experiment]\ncommand = a\nbetter.x = lower\n",
		  "x.ini:3: better.x needs metric.x" },
		{ "[experiment]\ncommand = a\nmetric.seconds = (1)\n",
		  "x.ini:3: .*of its own" },
	};
	size_t i, wrong = 0;

	for (i = 0; i < ARRAY_SIZE(files); i++) {
		g_autoptr(GError) error = NULL;
		g_autoptr(experiment_t) file = experiment_parse(
			"x.ini", files[i][0], strlen(files[i][0]), &error);

		if (!file &&
		    g_regex_match_simple(files[i][1], error->message, 0, 0))
			continue;
		print_error("%s: %s\n", files[i][1],
			    file ? "accepted" : error->message);
		wrong++;
	}
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_arm_reaches_one_group),
		cmocka_unit_test(lists_make_each_combination),
		cmocka_unit_test(events_are_in_order_of_time),
		cmocka_unit_test(a_mistake_has_its_line_and_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
