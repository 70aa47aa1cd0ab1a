# Download, unpack or draw the raw images. Only then can the rest be planned.
checkpoint dataset:
    output:
        receipt=f"{JOBS}/dataset/{{job}}.done",
    log:
        "logs/dataset/{job}.log",
    localrule: True
    shell:
        MAKE


# Steps that read V_A. Only then are the next runs known.
for stage in (
    "search",  # score a round of an adaptive search
    "tuning",  # pick each method's rate, at which a table wants final runs
):

    checkpoint:
        name:
            stage
        input:
            after=planned(stage, "after"),
        output:
            receipt=f"{JOBS}/{stage}/{{job}}.done",
        log:
            f"logs/{stage}/{{job}}.log",
        localrule: True
        shell:
            MAKE
