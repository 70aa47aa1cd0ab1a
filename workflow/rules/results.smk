# Copy keyed artifacts to the fixed names under results/.
for result in RESULTS:

    rule:
        name:
            f"publish_{result}"
        input:
            after=awaited(result),
        output:
            [directory(path) if result == "model" else path for path in outputs(result)],
        log:
            f"logs/publish/{{dataset}}.{result}.log",
        localrule: True
        params:
            order=f"{JOBS}/publish/{{dataset}}.{result}.json",
        shell:
            "{PYTHON} -m shiftcraft.sweep.publish {params.order:q} 2>&1 | tee {log:q} >&2"
