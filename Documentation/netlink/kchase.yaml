# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note
---
name: kchase
protocol: genetlink
uapi-header: linux/kchase.h

doc: |
  Runs measuring threads in the kernel, one run at a time.

  start, go and stop need CAP_SYS_ADMIN in the initial user namespace, and
  return before they take effect. A refusal changes nothing, and carries an
  extended ACK. A figure that could not be measured is left out. Every u8 is a
  boolean.

definitions:
  - name: state
    type: enum
    entries: [idle, preparing, ready, running, done, stopped, failed]

attribute-sets:
  - name: kchase
    doc: The top level of every message.
    attributes:
      - name: pad
        type: pad
      - name: run-id
        type: u64
        doc: >-
          Counts from 1, and is 0 before the first run. It is in every reply
          and event. A request that has it is refused with ESTALE unless that
          run is the latest.
      - name: options
        type: nest
        nested-attributes: knob
        doc: The options of the run.
      - name: knobs
        type: nest
        nested-attributes: knob
        multi-attr: true
        doc: >-
          A workload and its knobs. In a reply they are the values really used.
      - name: first-interval
        type: u64
        doc: Dump samples from this interval on.
      - name: status
        type: nest
        nested-attributes: status
        doc: Where the run stands.
      - name: environment
        type: nest
        nested-attributes: env
        doc: The machine.
      - name: job
        type: nest
        nested-attributes: job
        doc: The totals of one job.
      - name: thread
        type: nest
        nested-attributes: thread
        doc: The totals of one thread.
      - name: bucket
        type: nest
        nested-attributes: bucket
        doc: One bucket of a job's histogram.
      - name: pair
        type: nest
        nested-attributes: pair
        doc: One pair of CPUs of a pingpong job.
      - name: sample
        type: nest
        nested-attributes: sample
        multi-attr: true
        doc: One thread in one interval.
      - name: workload
        type: string
        multi-attr: true
        doc: A workload that the module has.
      - name: available-bytes
        type: u64
        doc: The memory that a run could take now.
      - name: gap
        type: nest
        nested-attributes: gap
        multi-attr: true
        doc: One delay of one thread.
      - name: gaps-read
        type: binary
        doc: >-
          Dump only later gaps. For the threads of each job in turn it has two
          u64 in the machine's byte order, which are number and total-ns of the
          last gap read, or zeroes. Threads past its end count as zeroes.

  - name: knob
    name-prefix: kchase-a-knob-
    doc: >-
      Sizes are in bytes and times in nanoseconds. A knob that is left out has
      its default; one that the workload does not have is refused.
      Documentation/chasectl.md has ranges and defaults.
    attributes:
      - name: pad
        type: pad
      - name: workload
        type: string
        doc: Required in knobs.
      - name: intervals
        type: u64
        doc: Option. The window's length in intervals.
      - name: duration
        type: u64
        doc: Option. The window's length as a time.
      - name: interval
        type: u64
        doc: Option. The length of a sample.
      - name: warmup
        type: u64
        doc: Option. Unmeasured load before the window.
      - name: seed
        type: u64
        doc: Option. Decides every random choice.
      - name: paused
        type: u8
        doc: Option. Wait in the state ready for go.
      - name: linger
        type: u8
        doc: Option. Keep the load on after the window, until stop.
      - name: keep
        type: u64
        doc: Option. Latest intervals whose samples stay readable.
      - name: threads
        type: u64
        doc: Threads of the job.
      - name: cpus
        type: string
        doc: CPUs that the threads take in turn, such as 0,2-5.
      - name: batch
        type: u64
        doc: Operations that are timed together.
      - name: kind
        type: string
        doc: The variant of chase, lock, stream or wake, such as work:10.
      - name: size
        type: u64
        doc: The arena of chase or stream, or one mapping of mmap.
      - name: stride
        type: u64
        doc: Distance between the elements of a chase.
      - name: tlb-locality
        type: u64
        doc: Region that a chain finishes before it moves on.
      - name: ordered
        type: u8
        doc: Chase in address order.
      - name: offset
        type: u64
        doc: Shift of the chain within its pages.
      - name: flush
        type: u64
        doc: Memory that is read after set-up.
      - name: longer
        type: u8
        doc: Take another order in each lap.
      - name: pages
        type: string
        doc: Either base or large.
      - name: nodes
        type: string
        doc: NUMA nodes and their weights, such as 0:10,1:90.
      - name: verify
        type: u8
        doc: In set-up, walk each chain, or check what a stream's loop does.
      - name: hold
        type: u64
        doc: Time inside the lock.
      - name: think
        type: u64
        doc: Busy time between operations.
      - name: locks
        type: u64
        doc: Locks to pick from.
      - name: lines
        type: u64
        doc: Cache lines written inside the lock.
      - name: timing
        type: u8
        doc: Time every acquisition.
      - name: preempt-threshold
        type: u64
        doc: A delay beyond this counts as a preemption.
      - name: read-share
        type: u64
        doc: Percentage of acquisitions that read.
      - name: targets
        type: string
        doc: CPUs that ipi interrupts.
      - name: delay
        type: u64
        doc: Busy time after each block of a stream.
      - name: unpinned
        type: u8
        doc: Leave the threads to the scheduler, within cpus.
      - name: fill
        type: string
        doc: What the arena's pages hold, such as random or compress:3.
      - name: hot
        type: u64
        doc: The hot part of a chase's arena.
      - name: hot-share
        type: u64
        doc: Percentage of loads that go to it.
      - name: shift
        type: u64
        doc: How often it moves.
      - name: vector
        type: string
        doc: Width of a stream's loads and stores, one of off, 128, 256 or 512.
      - name: nontemporal
        type: u8
        doc: Store past the caches.
      - name: period
        type: u64
        doc: Time between wake-ups.
      - name: wakers
        type: string
        doc: CPUs from which the threads of wake are woken.
      - name: keep-gaps
        type: u64
        doc: Option. Latest gaps of each thread that stay readable.

  - name: status
    name-prefix: kchase-a-status-
    doc: The state of a run.
    attributes:
      - name: pad
        type: pad
      - name: state
        type: u32
        enum: state
        doc: The window has closed in done, stopped and failed.
      - name: reason
        type: string
        doc: Why the run failed, or why its lingering load ended.
      - name: lingering
        type: u8
        doc: The run is done, and its load is still on.
      - name: setup-percent
        type: u64
        doc: Progress of the job that is furthest behind.
      - name: interval-ns
        type: u64
        doc: The length of an interval.
      - name: warmup-ns
        type: u64
        doc: The length of the warm-up.
      - name: duration-ns
        type: u64
        doc: The window asked for; absent if it lasts until stop.
      - name: elapsed-ns
        type: u64
        doc: The part of the window that the totals cover.
      - name: intervals
        type: u64
        doc: Whole intervals in it.
      - name: dropped-samples
        type: u64
        doc: Samples that can no longer be read.
      - name: window-start-ns
        type: u64
        doc: The end of the warm-up, by CLOCK_MONOTONIC.
      - name: now-ns
        type: u64
        doc: When this status was taken, by the same clock.
      - name: clock-degraded
        type: u8
        doc: The clock had become coarse by the end of the run.
      - name: store-blocked
        type: u8
        doc: A thread had to wait for one that was 16384 intervals behind it.

  - name: env
    name-prefix: kchase-a-env-
    doc: Where the figures come from.
    attributes:
      - name: pad
        type: pad
      - name: version
        type: string
        doc: The module's.
      - name: kernel
        type: string
        doc: As uname -r.
      - name: machine
        type: string
        doc: As uname -m.
      - name: cpu-model
        type: string
        doc: The processor's name.
      - name: cpus
        type: u64
        doc: Online CPUs.
      - name: hypervisor
        type: string
        doc: Such as none, kvm, tcg, xen, hyperv, vmware or uml.
      - name: emulated
        type: u8
        doc: The processor is QEMU's, directly or under a nested KVM.
      - name: clock
        type: string
        doc: Either monotonic or sched_clock.
      - name: clock-resolution-ns
        type: u64
        doc: The smallest step seen between two readings.
      - name: clock-cost-ns
        type: u64
        doc: The time that a reading takes.
      - name: clock-coherent
        type: u8
        doc: Readings on different CPUs can be compared.
      - name: lock-mode
        type: string
        doc: One of pv, native and test-and-set.
      - name: pmu
        type: u8
        doc: The kernel can count cycles.
      - name: steal-clock
        type: u8
        doc: The kernel accounts steal time.
      - name: llc-bytes
        type: u64
        doc: The size of the last-level cache.
      - name: page-size
        type: u64
        doc: The size of a base page.
      - name: seed
        type: u64
        doc: The run's seed.
      - name: clocksource
        type: string
        doc: The kernel's, such as tsc or kvm-clock.
      - name: idle-driver
        type: string
        doc: The cpuidle driver, such as haltpoll, or none.
      - name: cores
        type: u64
        doc: Cores that have an online CPU.
      - name: llcs
        type: u64
        doc: Last-level caches that have one.
      - name: nodes
        type: u64
        doc: NUMA nodes that have memory.

  - name: job
    name-prefix: kchase-a-job-
    doc: >-
      The rate is ops / elapsed-ns. The mean time of an operation is threads *
      elapsed-ns / ops, and the best is threads * interval-ns / best-ops, or
      the mean if that is lower.
    attributes:
      - name: pad
        type: pad
      - name: job
        type: u64
        doc: Its number in the run, from 0.
      - name: setup-ns
        type: u64
        doc: From the start command until the job was set up.
      - name: ops
        type: u64
        doc: Operations in the window, over all threads.
      - name: samples
        type: u64
        doc: Whole intervals that are not stalls.
      - name: stalls
        type: u64
        doc: |
          Whole intervals in which every thread completed nothing, and had a
          gap at least that long.
      - name: best-ops
        type: u64
        doc: The most operations that fitted into one whole interval.
      - name: batches
        type: u64
        doc: Batches that ended in the window.
      - name: max-gap-ns
        type: u64
        doc: The longest that any one thread made no progress.
      - name: steal-ns
        type: u64
        doc: Steal time, summed over the job's distinct CPUs.
      - name: shared-cpus
        type: u8
        doc: Some thread shares its CPU with another of the run.
      - name: op-p50-ps
        type: u64
        doc: The median of the batches' times per operation.
      - name: op-p99-ps
        type: u64
        doc: Their 99th percentile.
      - name: op-p999-ps
        type: u64
        doc: Their 99.9th percentile.
      - name: op-max-ps
        type: u64
        doc: The slowest batch's.
      - name: fairness-ppm
        type: u64
        doc: Jain's index of the threads' operations, in millionths.
      - name: page-size
        type: u64
        doc: The smallest page that maps the arena.
      - name: fits-in-cache
        type: u8
        doc: touched-bytes is no more than cache-bytes.
      - name: node-bytes
        type: string
        doc: Where the arena lies, as NODE:BYTES,NODE:BYTES.
      - name: chain-length
        type: u64
        doc: Links in each chain, counted if verify is set.
      - name: wait-p50-ns
        type: u64
        doc: The median of the waits for a lock.
      - name: wait-p99-ns
        type: u64
        doc: Their 99th percentile.
      - name: wait-p999-ns
        type: u64
        doc: Their 99.9th percentile.
      - name: wait-max-ns
        type: u64
        doc: The longest, exactly.
      - name: wait-total-ns
        type: u64
        doc: Their sum over all threads.
      - name: holder-preemptions
        type: u64
        doc: Holds that overran by more than the threshold.
      - name: holder-lost-ns
        type: u64
        doc: The sum of their overruns.
      - name: waiter-preemptions
        type: u64
        doc: Handovers to a waiting thread that took longer than the threshold.
      - name: waiter-lost-ns
        type: u64
        doc: The sum of those handovers.
      - name: violations
        type: u64
        doc: Times that a holder found another thread inside.
      - name: latency-p50-ns
        type: u64
        doc: >-
          The median of the calls of ipi, the records of mmap, the gaps of
          jitter, the lateness of wake or the exits of exit.
      - name: latency-p99-ns
        type: u64
        doc: Their 99th percentile.
      - name: latency-p999-ns
        type: u64
        doc: Their 99.9th percentile.
      - name: latency-max-ns
        type: u64
        doc: The longest, exactly.
      - name: latency-total-ns
        type: u64
        doc: Their sum over all threads.
      - name: bytes-per-op
        type: u64
        doc: Bytes that an operation of stream reads and writes.
      - name: helper-pid
        type: u64
        doc: The process whose address space mmap uses.
      - name: interruptions
        type: u64
        doc: Gaps of jitter that were longer than the threshold.
      - name: lost-ns
        type: u64
        doc: The sum of those gaps.
      - name: vector-bits
        type: u64
        doc: Width of a stream's loads and stores; 64 with vector off.
      - name: shared-cores
        type: u8
        doc: Some thread has another of the run on an SMT sibling.
      - name: given-knobs
        type: string
        doc: The knobs that the request set, as size,kind. The rest are defaults.
      - name: touched-bytes
        type: u64
        doc: The part of the arena that competes for cache-bytes.
      - name: cache-bytes
        type: u64
        doc: The last-level cache that can hold it.
      - name: room-bytes
        type: u64
        doc: The largest size that the default could have been.
      - name: stood-back-ns
        type: u64
        doc: Time for which threads left an unfair lock to a starving waiter.
      - name: skipped-periods
        type: u64
        doc: Periods of wake that passed while a thread was late.
      - name: tasks-lost-ns
        type: u64
        doc: The part of lost-ns in which the guest ran another task.
      - name: nearest-ps
        type: u64
        doc: The least best-ps of any pair.
      - name: farthest-ps
        type: u64
        doc: The greatest.

  - name: thread
    name-prefix: kchase-a-thread-
    doc: One thread's totals.
    attributes:
      - name: pad
        type: pad
      - name: job
        type: u64
        doc: The job's number.
      - name: thread
        type: u64
        doc: Its number in the job.
      - name: cpu
        type: u64
        doc: Where it is pinned; absent if it is not.
      - name: shared-cpu
        type: u8
        doc: Another thread of the run is pinned there too.
      - name: ops
        type: u64
        doc: Its operations.
      - name: max-gap-ns
        type: u64
        doc: The longest that it made no progress.
      - name: steal-ns
        type: u64
        doc: Its CPU's steal time.
      - name: gaps
        type: u64
        doc: Its gaps so far, dropped ones included.
      - name: gaps-ns
        type: u64
        doc: The sum of their lengths.
      - name: shared-core
        type: u8
        doc: Another thread of the run is pinned to an SMT sibling of its CPU.

  - name: bucket
    name-prefix: kchase-a-bucket-
    doc: >-
      Waits or latencies if the job times them, and else the batches' times per
      operation. Empty buckets are left out.
    attributes:
      - name: pad
        type: pad
      - name: job
        type: u64
        doc: The job's number.
      - name: low-ps
        type: u64
        doc: The least value in the bucket.
      - name: high-ps
        type: u64
        doc: The least value past it.
      - name: count
        type: u64
        doc: Values in it.

  - name: pair
    name-prefix: kchase-a-pair-
    doc: One-way latency of a cache line between two CPUs.
    attributes:
      - name: pad
        type: pad
      - name: job
        type: u64
        doc: The job's number.
      - name: first-cpu
        type: u64
        doc: The CPU of the lower thread.
      - name: second-cpu
        type: u64
        doc: The CPU of the higher thread.
      - name: handoffs
        type: u64
        doc: Timed handoffs, in both directions.
      - name: mean-ps
        type: u64
        doc: Their mean time.
      - name: best-ps
        type: u64
        doc: The same, for the fastest 512 in a row.

  - name: sample
    name-prefix: kchase-a-sample-
    doc: Samples come in the order of interval, job and thread.
    attributes:
      - name: pad
        type: pad
      - name: interval
        type: u64
        doc: Its number, from 0.
      - name: start-ns
        type: u64
        doc: Its start, from that of the window.
      - name: length-ns
        type: u64
        doc: Its length. Only the last interval can be short.
      - name: job
        type: u64
        doc: The job's number.
      - name: thread
        type: u64
        doc: The thread's number in the job.
      - name: cpu
        type: u64
        doc: Where it is pinned; absent if it is not.
      - name: ops
        type: u64
        doc: Operations that ended in the interval.
      - name: max-gap-ns
        type: u64
        doc: The longest gap that touches the interval, as far as its end.
      - name: steal-ns
        type: u64
        doc: The CPU's steal time in the interval.

  - name: gap
    name-prefix: kchase-a-gap-
    doc: >-
      A delay beyond the job's preempt-threshold, cut to the window. Gaps come
      in the order of job, thread and time.
    attributes:
      - name: pad
        type: pad
      - name: job
        type: u64
        doc: The job's number.
      - name: thread
        type: u64
        doc: The thread's number in the job.
      - name: cpu
        type: u64
        doc: Where the thread was at the gap's end.
      - name: start-ns
        type: u64
        doc: By CLOCK_MONOTONIC; the latest that fits into the span.
      - name: length-ns
        type: u64
        doc: The time lost. What a lock lost is in one thread's gap only.
      - name: span-ns
        type: u64
        doc: The time, up to the same end, within which the delay lay.
      - name: end-cycles
        type: u64
        doc: The CPU's raw counter at the gap's end.
      - name: lock
        type: string
        doc: holder, waiter or none; absent if the job cannot tell.
      - name: next
        type: u8
        doc: The lock stood free for this waiter; absent if it has no order.
      - name: wait-ns
        type: u64
        doc: A waiter's whole wait, up to the same end.
      - name: number
        type: u64
        doc: Counts the thread's gaps from 1.
      - name: total-ns
        type: u64
        doc: The sum of the thread's lengths, up to and with this one.
      - name: dropped
        type: u64
        doc: Gaps just before this one that the reader has missed.
      - name: dropped-ns
        type: u64
        doc: The sum of their lengths.

operations:
  list:
    - name: start
      doc: Admit a run. It replaces the results of the one before.
      attribute-set: kchase
      do:
        request:
          attributes: [options, knobs]
        reply:
          attributes: [run-id]
    - name: go
      doc: Begin the warm-up of a paused run that is ready.
      attribute-set: kchase
      do:
        request:
          attributes: [run-id]
    - name: stop
      doc: End the run, if there is one to end.
      attribute-set: kchase
      do:
        request:
          attributes: [run-id]
    - name: status
      doc: Get the state of the run.
      attribute-set: kchase
      do:
        request:
          attributes: [run-id]
        reply:
          attributes: [run-id, status]
    - name: stats
      doc: >-
        Dump one snapshot of the results. The first message has status,
        environment and options. Then each job has a message with knobs and
        job, and one for each of its threads, buckets and pairs.
      attribute-set: kchase
      dump:
        request:
          attributes: [run-id]
        reply:
          attributes: [run-id, status, environment, options, knobs, job,
                       thread, bucket, pair]
    - name: info
      doc: Describe the module and the machine.
      attribute-set: kchase
      do:
        reply:
          attributes: [run-id, workload, available-bytes, environment]
    - name: samples
      doc: Dump the samples that are still kept, many to a message.
      attribute-set: kchase
      dump:
        request:
          attributes: [run-id, first-interval]
        reply:
          attributes: [run-id, sample]
    - name: state-ntf
      doc: The state has changed. A closed window's samples were sent before.
      notify: status
      mcgrp: state
    - name: samples-ntf
      doc: >-
        New samples. After ENOBUFS, empty the socket and then dump from the
        last interval seen.
      notify: samples
      mcgrp: samples
    - name: gaps
      doc: Dump the gaps that are still kept, many to a message.
      attribute-set: kchase
      dump:
        request:
          attributes: [run-id, gaps-read]
        reply:
          attributes: [run-id, gap]

mcast-groups:
  list:
    - name: state
    - name: samples
