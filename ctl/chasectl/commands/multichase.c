// SPDX-License-Identifier: GPL-2.0-or-later
/* A chase with multichase's flags, and with output that its readers can parse. */
#include <err.h>
#include <getopt.h>
#include <time.h>
#include <unistd.h>

#include <kchase/units.h>

#include "chasectl/await.h"
#include "chasectl/command.h"
#include "chasectl/feed.h"
#include "chasectl/output/figures.h"
#include "chasectl/output/terminal.h"
#include "chasectl/placement.h"

#define LARGE_PAGE_BYTES (2ULL << 20)

/* The flags that are not knobs, and the intervals so far. */
struct session {
	bool average; /* -a */
	bool verbose; /* -v */
	bool timed; /* -N */
	bool timestamps; /* -y */
	u64 threads; /* of the job */
	u64 interval_ns; /* a shorter last interval is left out */
	u64 ops; /* of the interval that is being read */
	u64 intervals; /* read so far */
	double sum_ns; /* of their times per load */
	double best_ns; /* the least of those */
};

static int set(struct kchase_settings *settings, const char *name,
	       const char *text, struct kchase_error *error)
{
	return kchase_knob_parse(settings,
				 kchase_knob_by_name(settings->schema, name),
				 text, error);
}

static int set_page_size(struct kchase_settings *job,
			 struct kchase_error *error)
{
	u64 bytes = 0;

	kchase_parse_size(optarg, &bytes);
	if (bytes == LARGE_PAGE_BYTES)
		return set(job, "pages", "large", error);
	if (bytes == (u64)getpagesize())
		return 0;
	return kchase_refuse(
		error, -EINVAL,
		"-p must be %d or 2m: a module cannot ask for larger pages",
		getpagesize());
}

static int take_flag(int flag, struct kchase_spec *spec,
		     struct session *session, struct kchase_error *error)
{
	struct kchase_settings *job = spec->jobs;
	const struct kchase_knob *knob;

	switch (flag) {
	case 'a':
		session->average = true;
		return 0;
	case 'v':
		session->verbose = true;
		return 0;
	case 'N':
		session->timed = true;
		return 0;
	case 'y':
		session->timestamps = true;
		return 0;
	case 'n':
		return set(&spec->options, "intervals",
			   strcmp(optarg, "0") != 0 ? optarg : "auto", error);
	case 'H':
		return set(job, "pages", "large", error);
	case 'p':
		return set_page_size(job, error);
	case 'W':
		return set(job, "nodes", optarg, error);
	case 'f':
		return kchase_refuse(
			error, -EINVAL,
			"-f has no meaning in the kernel: the arena is kernel memory, not a mapped file");
	case 'M':
		return kchase_refuse(
			error, -EINVAL,
			"-M has no meaning in the kernel: there is no malloc, and the arena comes from the page allocator");
	case 'X':
		return kchase_refuse(
			error, -EINVAL,
			"-X has no meaning here: the kernel threads are always pinned, as steal time is counted by CPU");
	case ':':
		return kchase_refuse(error, -EINVAL, "-%c needs a value",
				     optopt);
	default:
		/* The other letters are those of the knobs themselves. */
		kchase_for_each_knob(knob, job->schema)
			if (knob->letter == flag)
				return kchase_knob_parse(
					job, knob,
					knob->type == KCHASE_KNOB_BOOL ? "on" :
									 optarg,
					error);
		return kchase_refuse(error, -EINVAL, "unknown flag -%c",
				     optopt);
	}
}

static int read_flags(struct invocation *call, struct kchase_spec *spec,
		      struct session *session, struct kchase_error *error)
{
	/* multichase's own, whatever the machine. */
	char defaults[] = "chase,size=256m,stride=256,flush=64m,fill=sparse";
	int flag, err = kchase_spec_parse(spec, defaults, error);

	command_default_length(spec);
	while (!err &&
	       (flag = getopt(call->argc + 1, call->argv - 1,
			      ":ac:f:F:HLm:Mn:NoO:p:s:t:T:vW:Xy")) != -1)
		err = take_flag(flag, spec, session, error);
	if (!err && optind <= call->argc)
		return kchase_refuse(error, -EINVAL, "unexpected '%.40s'",
				     call->argv[optind - 1]);
	if (!err)
		err = placement_inherit(spec->jobs, error);
	return err ? err : kchase_spec_settle(spec, error);
}

static void print_geometry(const struct kchase_settings *job)
{
	u64 size = KNOB(job, SIZE), slot_bytes = kchase_chase_slot_bytes(job);
	char buf[KCHASE_LIST_LEN];

	printf("nr_mixer_indices = %llu\nbase_object_size = %llu\nnr_threads = %llu\n",
	       KNOB(job, STRIDE) / slot_bytes, slot_bytes, KNOB(job, THREADS));
	printf("page_size = %llu bytes\n",
	       KNOB(job, PAGES) == KCHASE_PAGES_LARGE ? LARGE_PAGE_BYTES :
							(u64)getpagesize());
	printf("total_memory = %llu (%.1f MiB)\n", size,
	       figure(size) / (1 << 20));
	printf("stride = %llu\ntlb_locality = %llu\nchase = %s\n",
	       KNOB(job, STRIDE), KNOB(job, TLB_LOCALITY),
	       kchase_knob_text(buf, job,
				kchase_knob_by_id(job->schema,
						  KCHASE_A_KNOB_KIND)));
	puts("samples (one column per thread, one row per sample):");
}

static void print_timestamp(const struct session *session)
{
	struct timespec now;

	if (session->timestamps && !clock_gettime(CLOCK_REALTIME, &now))
		printf("%lld.%06ld ", (long long)now.tv_sec,
		       now.tv_nsec / 1000);
}

static void print_latency(const char *before, int width, double ns,
			  const char *after)
{
	printf("%s%*.*f%s", before, width, ns < 100 ? 3 : 1, ns, after);
}

/* An interval with no work is infinitely slow, here as there. */
static double per_load(double ns, u64 ops)
{
	return ops ? ns / figure(ops) : INFINITY;
}

static bool take_sample(u64 run_id, const struct kchase_sample *sample,
			void *context)
{
	struct session *session = context;
	double length_ns = figure(sample->length_ns), ns;

	(void)run_id;
	if (sample->length_ns != session->interval_ns)
		return true;
	if (session->verbose && !sample->thread)
		print_timestamp(session);
	if (session->verbose)
		print_latency(" ", 6, per_load(length_ns, sample->ops), "");
	session->ops = (sample->thread ? session->ops : 0) + sample->ops;
	if (sample->thread + 1 < session->threads)
		return true;

	ns = per_load(length_ns * figure(session->threads), session->ops);
	session->intervals++;
	session->sum_ns += ns;
	session->best_ns = fmin(session->best_ns, ns);
	if (session->verbose)
		print_latency("  avg=", 0, ns, "\n");
	return true;
}

static int print_ending(const struct session *session,
			const struct kchase_result *result)
{
	const struct kchase_job_stats *stats = &result->jobs[0].stats;
	u64 page_bytes = FIGURE(&result->jobs[0].figures, PAGE_SIZE);

	if (command_verdict(result->run_id, &result->status))
		return STATUS_FAILED;
	if (!session->intervals) {
		warnx("stopped before the first sample");
		return STATUS_FAILED;
	}
	/* Before the last line, for a caller that joins stderr to stdout. */
	warnings_print(result);
	if (page_bytes != KCHASE_NONE && page_bytes > LARGE_PAGE_BYTES)
		warnx("warning: the kernel maps the arena with pages of %llu bytes, not %llu",
		      page_bytes, (u64)LARGE_PAGE_BYTES);
	if (session->timed)
		printf("timed out: %llu samples, %llu stalls, %llu iterations per msec\n",
		       stats->samples, stats->stalls,
		       kchase_muldiv(stats->ops, NSEC_PER_MSEC,
				     result->status.elapsed_ns));
	print_timestamp(session);
	print_latency("", 6,
		      session->average ?
			      session->sum_ns / figure(session->intervals) :
			      session->best_ns,
		      "\n");
	return STATUS_OK;
}

static int multichase(struct invocation *call)
{
	struct session session = { .best_ns = INFINITY };
	struct feed feed = { .on_sample = take_sample, .context = &session };
	struct kchase_result *result;
	struct kchase_error error;
	struct kchase_spec spec;
	u64 run_id;
	int status;

	if (read_flags(call, &spec, &session, &error))
		return command_misused(call, "%s", error.text);
	session.threads = KNOB(spec.jobs, THREADS);
	session.interval_ns = KNOB(&spec.options, INTERVAL);
	await_catch_signals();
	if (!client_open(&call->client) ||
	    !remote_start(&call->client, &spec, &run_id))
		return STATUS_FAILED;
	if (session.verbose)
		print_geometry(spec.jobs);
	if (!feed_follow(&call->client, &feed, run_id)) {
		if (ferror(stdout))
			remote_command(&call->client, KCHASE_CMD_STOP, run_id);
		return STATUS_FAILED;
	}
	result = remote_result(&call->client, run_id);
	status = result ? print_ending(&session, result) : STATUS_FAILED;
	remote_result_free(result);
	return status;
}

const struct command multichase_command = {
	.name = "multichase",
	.run = multichase,
	.flags = TAKES_OPERANDS,
	.operands = "[FLAG]...",
	.summary = "run a chase with multichase's flags and output",
	.details =
		"The last word printed is the time of a load in ns, in the best half second.\n\n"
		"  -a        print the mean of the half seconds' figures instead\n"
		"  -c KIND   as chase's --kind       -t N      threads, on this process's CPUs\n"
		"  -m SIZE   arena (256m)            -s SIZE   stride (256)\n"
		"  -T SIZE   TLB locality (256k)     -O SIZE   offset (0)\n"
		"  -F SIZE   cache flush (64m)       -n N      samples (5); 0 is until Ctrl-C\n"
		"  -o        ordered                 -L        longer chain\n"
		"  -H        large pages             -p SIZE   page size: 4k or 2m\n"
		"  -W LIST   NODE:WEIGHT,...         -N        also print samples and stalls\n"
		"  -v        print every sample      -y        print timestamps\n\n"
		"Without -W, the arena follows this process's memory policy, as set by numactl.\n"
		"-f, -M, -X and the kind branch have no meaning in the kernel, and are refused.\n",
	.example = "multichase -a -v -c simple -t 1 -m 256m -s 256",
};
