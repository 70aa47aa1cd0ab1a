"""A step of each method, beside a plain step on the same images alone."""

from dataclasses import replace

from benchmarks.harness import compare, in_a_new_process
from benchmarks.speed import Bench
from shiftcraft.scripts import defined
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.declarations import Script, declared
from shiftcraft.study.settings import RIVALS_FOLDER
from shiftcraft.study.variants import RIVALS, RULES, variant
from shiftcraft.training import loop

# The other variants differ from these only in the copies that they read.
NAMES = ["I", "S", "IS", "ISsob", *RIVALS, *RULES]
SOURCES = 2


def methods(images):
    for count, size in ((16, 32), (64, 96)):
        bench = Bench(images, count, size)
        plain = in_a_new_process(bench.plain_train, False)
        for name in NAMES:
            label = f"step of {name}, {count} at {size} px"
            compare(label, plain, in_a_new_process(_step, bench, name))


def _step(bench, name):
    own, kind = variant(name), None
    run = replace(bench.run, views=own.views, batch_size=bench.count, epoch_steps=1)
    if own.rule:
        run = replace(run, rule=own.rule, sources=SOURCES, tau=own.threshold(SOURCES))
        run = replace(run, batch_size=bench.count // SOURCES)
    if own.method:
        script = Script.read(RIVALS_FOLDER / f"{name.lower()}.py")
        embedding = declared(script, name, GROUPS).embedding
        run = replace(run, method=name, allowed=GROUPS, embedding=embedding)
        kind = defined(name, **script.context)
    bench.device.take_over_process()
    # The first step warms up, and during the last no further batch is being prepared.
    outcome = loop.train(
        replace(run, epochs=3), [bench.pack] * run.sources, bench.device, kind=kind
    )
    return outcome.history[1]["seconds"]
