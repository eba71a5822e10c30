// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Builds the chain of the job that is its argument, with the module's code.
 * With a second argument it only touches each page, as any program must.
 */
#include <err.h>
#include <stdlib.h>

#include <kchase/chain.h>
#include <kchase/spec.h>

static bool carry_on(void *context, u64 links)
{
	return !context && links;
}

int main(int argc, char *argv[])
{
	struct kchase_pacer pacer = { carry_on, NULL, 0 };
	struct kchase_error error = { "usage: chain JOB [touch]" };
	static struct kchase_chains chains;
	static struct kchase_spec spec;
	static void *chunks[4096];
	u64 i, count;

	if (argc < 2 || kchase_spec_parse(&spec, argv[1], &error) ||
	    kchase_spec_settle(&spec, &error))
		errx(1, "%s", error.text);
	count = KNOB(spec.jobs, SIZE) / KCHASE_CHUNK_BYTES + 1;
	for (i = 0; i < count; i++) {
		if (i == ARRAY_SIZE(chunks))
			errx(1, "the arena is too large");
		chunks[i] = aligned_alloc(4096, KCHASE_CHUNK_BYTES);
		if (!chunks[i])
			err(1, "the arena");
	}
	if (argc > 2) {
		for (i = 0; i < KNOB(spec.jobs, SIZE); i += 4096)
			*(char *)kchase_chunks_at(chunks, i) = 1;
		return 0;
	}
	kchase_chains_init(&chains, spec.jobs, 1);
	chains.chunks = chunks;
	return !kchase_chains_shuffle(&chains, 0, 1, &pacer) ||
	       !kchase_chain_join(&chains, 0, &pacer);
}
