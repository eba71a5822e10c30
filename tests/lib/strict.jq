# SPDX-License-Identifier: GPL-2.0-or-later
# Goes before each test's filter. To jq, null is less than any number and adds
# nothing, and all() of nothing is true: a check would pass once its figure had
# vanished. Here each of those is an error. jq compiles a < b to _less(a; b).
def known: if . == null then error("a figure is null") else . end;
def some: if length == 0 then error("all() of nothing") else . end;

def plain_less($a; $b): $a < $b;
def plain_lesseq($a; $b): $a <= $b;
def plain_plus($a; $b): $a + $b;
def plain_all: all;

def _less(a; b): plain_less(a | known; b | known);
def _lesseq(a; b): plain_lesseq(a | known; b | known);
def _greater(a; b): _less(b; a);
def _greatereq(a; b): _lesseq(b; a);
def _plus(a; b): plain_plus(a | known; b | known);
def all(values; test): [values | test] | some | plain_all;
def all(test): all(.[]; test);
def all: all(.);
