// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that ask once, and need no privilege. */
#include "chasectl/command.h"
#include "chasectl/output/figures.h"
#include "chasectl/output/json.h"
#include "chasectl/output/terminal.h"
#include "lib/human.h"

static int show_status(struct invocation *call)
{
	struct run_status run;

	if (!remote_status(&call->client, KCHASE_NONE, &run))
		return STATUS_FAILED;
	command_print_status(call, &run);
	return STATUS_OK;
}

static void print_info_json(const struct module_info *info)
{
	struct json_object *object = json_document(), *workloads;
	int i;

	json_add_record(json_add_object(object, "environment"),
			&kchase_environment_record, &info->environment);
	json_add_u64(object, "available_bytes", info->available_bytes);
	workloads = json_add_array(object, "workloads");
	for (i = 0; i < KCHASE_NR_WORKLOADS; i++)
		if (info->workloads >> i & 1)
			json_append(workloads, json_object_new_string(
						       kchase_schemas[i].name));
	json_print(object);
}

static void print_info_text(const struct module_info *info)
{
	const struct kchase_environment *environment = &info->environment;
	int i;

	printf("kchase %s on %s%s%s\n", environment->version,
	       environment->machine, environment->cpu_model[0] ? ", " : "",
	       environment->cpu_model);
	terminal_print_environment(environment);
	printf("reading the clock takes %s; steal time is %s\n",
	       human_time(figure(environment->clock_cost_ns)).text,
	       environment->steal_clock == 1 ? "available" : "n/a");
	printf("cores %s, last-level caches %s, NUMA nodes %s\n",
	       figure_whole(environment->cores).text,
	       figure_whole(environment->llcs).text,
	       figure_whole(environment->nodes).text);
	printf("last-level cache %s, pages of %s, %s available for a run\n",
	       human_size(figure(environment->llc_bytes)).text,
	       human_size(figure(environment->page_size)).text,
	       human_size(figure(info->available_bytes)).text);
	fputs("workloads:", stdout);
	for (i = 0; i < KCHASE_NR_WORKLOADS; i++)
		if (info->workloads >> i & 1)
			printf(" %s", kchase_schemas[i].name);
	putchar('\n');
}

static int show_info(struct invocation *call)
{
	struct module_info info;

	if (!remote_info(&call->client, &info))
		return STATUS_FAILED;
	if (call->json)
		print_info_json(&info);
	else
		print_info_text(&info);
	return STATUS_OK;
}

static int show_stats(struct invocation *call)
{
	struct kchase_result *result =
		remote_result(&call->client, KCHASE_NONE);

	if (!result)
		return STATUS_FAILED;
	command_print_result(call, result);
	remote_result_free(result);
	return STATUS_OK;
}

const struct command status_command = {
	.name = "status",
	.run = show_status,
	.flags = TAKES_JSON,
	.operands = "[--json]",
	.summary = "print the state of the latest run",
	.example = "status --json",
};

const struct command info_command = {
	.name = "info",
	.run = show_info,
	.flags = TAKES_JSON,
	.operands = "[--json]",
	.summary = "describe this machine, its clock and its spinlocks",
	.example = "info",
};

const struct command stats_command = {
	.name = "stats",
	.run = show_stats,
	.flags = TAKES_JSON | TAKES_CSV,
	.operands = "[--json | --csv]",
	.summary = "print the results of the latest run, ended or not",
	.example = "stats --json",
};
