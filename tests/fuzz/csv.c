// SPDX-License-Identifier: GPL-2.0-or-later
/* CSV and other files, through to every form of the comparison. */
#include "fuzz/driver/fuzz.h"
#include "compare/import/load.h"
#include "unit/support/forms.h"

#define PATH "fuzz.csv"

static bool run(const char *data, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(dataset_t) dataset =
		dataset_from_data(PATH, data, size, NULL, &error);

	if (!dataset) {
		fuzz_assert(g_str_has_prefix(error->message, PATH ":"));
		return false;
	}
	fuzz_assert(forms_are_sound(dataset));
	return true;
}

const struct fuzz_target fuzz_target = {
	.seeds =
		(const char *const[]){
			"arm,case,value\nbase,1x,30.1\nbase,1x,29.7\nnew,1x,3e1\nnew,1x,-2\n",
			"Title\r\n\r\nArm;Case;Value;Metric;Better\r\n# note\r\na;x;1.234,5;t;lower\r\na;x;7;t;\r\n\"b;\"\"\";x;0,5;t;\r\nb;y;n/a;u;\r\n",
			"arm,case,round,value,unit,cpus\na,x,1,1.5,s,1\na,x,2,3,s,2\nb,x,1,900,ms,1\nb,x,2,2,s,2\n",
			"arm,case,value\na,x,9\na,x,10\na,x,11\na,x,10\na,x,70\n",
			"value\tcase\tarm\n6824\tfleet\tbefore\n7237\tfleet\tafter\n",
			"run;base (s);new (s)\n1;1,5;1,4\n2;1,7;1,3\n",
			"seconds\n1.5\n2\n",
			"{\"results\": [{\"command\": \"a\", \"times\": [1, 2]}, {\"times\": [3]}]}",
			"{\"state\": \"done\", \"jobs\": [{\"workload\": \"lock\", \"ops_per_s\": 5}]}",
			"run_id,state,emulated,workload,threads,ops_per_s,wait_ns.p99,knobs\n1,done,true,lock,2,5,7,locks=2\n",
			NULL },
	.words = (const char *const[]){ "arm", "value", "lower", "higher",
					",000", "\nnew,2x,5\n", "=cmd|", "e",
					"#", NULL },
	.runs = 1500,
	.run = run,
};
