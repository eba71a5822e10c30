// SPDX-License-Identifier: GPL-2.0-or-later
/* Jobs, as chasectl's arguments and as the text of debugfs and start=. */
#include "fuzz/driver/fuzz.h"
#include "lib/jobargs.h"

static bool judge(int status, const struct kchase_spec *spec,
		  const struct kchase_error *error)
{
	if (status)
		fuzz_assert(*error->text);
	else
		fuzz_assert(spec->nr_jobs >= 1 &&
			    spec->nr_jobs <= KCHASE_MAX_JOBS);
	return !status;
}

static bool run(const char *data, size_t size G_GNUC_UNUSED)
{
	static struct kchase_spec spec;
	g_auto(GStrv) argv = g_strsplit(data, " ", -1);
	g_autofree char *text = g_strdup(data);
	struct kchase_error first = {}, second = {};
	bool accepted;
	int status;

	status = jobargs_parse(g_strv_length(argv), argv, 0, &spec, &first);
	accepted = judge(status, &spec, &first);

	status = kchase_spec_parse(&spec, text, &second);
	if (!status)
		status = kchase_spec_settle(&spec, &second);
	return judge(status, &spec, &second) || accepted;
}

const struct fuzz_target fuzz_target = {
	.seeds =
		(const char *const[]){
			"chase -t 2 -m 4g -s 256 -T 256k -c parallel4 -n 5",
			"lock -t 4 --cpus 0,2-3 --hold=200ns -c ticket + stream -m 8m -d 30s",
			"ipi + mmap + pingpong + jitter --interval 10ms --seed 7",
			"chase,size=4g,threads=2,kind=work:8",
			"chase --hot 1m --shift 1s --fill compress:2.5 + wake -c ipi --unpinned",
			"chase+lock,hold=500ns,cpus=0,2+run,duration=30s",
			NULL },
	.words =
		(const char *const[]){
			" + ", "+", "chase", "lock", " --", " -m ", " -s ",
			" -t ", " --offset ", " --nodes 0:1,1:9",
			"critword2:", ",stride=", ",locks=", "g", "ms", NULL },
	.runs = 10000,
	.run = run,
};
