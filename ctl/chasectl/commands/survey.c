// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs the survey's jobs. survey/ has which they are, and what is made of them. */
#include <stdlib.h>
#include <time.h>

#include "chasectl/await.h"
#include "chasectl/command.h"
#include "chasectl/survey/survey.h"
#include "lib/survey_args.h"

/* The default of keep_gaps. */
#define MOST_GAPS 4096

struct gap_list {
	u32 count;
	struct kchase_gap gaps[MOST_GAPS];
};

static bool take_gap(const struct kchase_gap *gap, void *context)
{
	struct gap_list *list = context;

	if (list->count < MOST_GAPS)
		list->gaps[list->count++] = *gap;
	return true;
}

/* A quota stops all vCPUs, so the gaps of one will do. */
static double find_period_ns(struct client *client,
			     const struct kchase_result *result)
{
	static struct kchase_gaps_read read[KCHASE_MAX_THREADS];
	u64 i, threads = KNOB(result->spec.jobs, THREADS);
	static struct gap_list list;

	for (i = 1; i < threads; i++)
		read[i].number = U64_MAX;
	remote_gaps(client, result->run_id, read, threads, take_gap, &list);
	return survey_period_ns(list.gaps, list.count);
}

/* Returns false after an error that every other step would meet too. */
static bool take_step(struct client *client, struct survey *survey,
		      enum step_id id)
{
	struct outcome *outcome = &survey->steps[id];
	struct kchase_result *result;
	static struct kchase_spec spec;
	const char *skipped = survey_plan(survey, id, &spec);
	char label[32];

	if (skipped) {
		kchase_error_set(&outcome->skipped, "%s", skipped);
		return true;
	}
	snprintf(label, sizeof(label), "%u of %u, %s: ", id + 1, NR_STEPS,
		 spec.jobs[0].schema->name);
	client->refusal = &outcome->skipped;
	result = await_run(client, &spec, label);
	client->refusal = NULL;
	if (!result)
		return *outcome->skipped.text;
	skipped = result->status.state == KCHASE_STATE_DONE ?
			  survey_check(id, result) :
		  *result->status.reason ? result->status.reason :
					   "stopped";
	if (skipped) {
		kchase_error_set(&outcome->skipped, "%s", skipped);
		remote_result_free(result);
		return true;
	}
	outcome->result = result;
	if (id == STEP_JITTER)
		survey->pause_period_ns = find_period_ns(client, result);
	if (id == STEP_L1) {
		survey->cpu = result->spec.jobs[0].cpus.cpu[0];
		caches_read(&survey->caches, survey->cpu);
	}
	return true;
}

static u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static bool take_steps(struct client *client, struct survey *survey)
{
	u64 began_ns = now_ns();
	bool ok = true;
	int id;

	for (id = 0; id < NR_STEPS; id++) {
		ok = ok &&
		     (await_interrupted() || take_step(client, survey, id));
		if (!survey->steps[id].result &&
		    !*survey->steps[id].skipped.text)
			kchase_error_set(&survey->steps[id].skipped, "stopped");
	}
	survey->elapsed_ns = now_ns() - began_ns;
	return ok;
}

static int run_survey(struct invocation *call)
{
	static struct survey survey;
	struct kchase_error error;
	struct module_info info;
	bool ok, any = false;
	int id;

	if (survey_args_parse(call->argc, call->argv, &survey.knobs, &error))
		return command_misused(call, "%s", error.text);
	await_catch_signals();
	if (!client_open(&call->client) || !remote_info(&call->client, &info))
		return STATUS_FAILED;
	survey.environment = info.environment;
	survey.available_bytes = info.available_bytes;
	survey_settle(&survey);
	ok = take_steps(&call->client, &survey);
	for (id = 0; id < NR_STEPS; id++)
		any |= !!survey.steps[id].result;
	if (call->json && (ok || any))
		survey_print_json(&survey, ok && !await_interrupted());
	else if (ok || any)
		survey_print_text(&survey);
	for (id = 0; id < NR_STEPS; id++)
		remote_result_free(survey.steps[id].result);
	return ok && (any || await_interrupted()) ? STATUS_OK : STATUS_FAILED;
}

const struct command survey_command = {
	.name = SURVEY_NAME,
	.run = run_survey,
	.flags = TAKES_JSON | TAKES_OPERANDS,
	.operands = "[OPTION]... [--json]",
	.summary = "say on one screen what the hypervisor costs this machine",
	.details =
		"It runs short jobs for about 20 s, some on all CPUs, and ends with what their\n"
		"figures prove. Ctrl-C prints what there is.\n",
	.schema = &survey_schema,
	.example = "survey --json >> this-vm.json",
};
