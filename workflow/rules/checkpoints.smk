# Download, unpack or draw the raw images. Only then can the rest be planned.
checkpoint dataset:
    output:
        receipt=f"{JOBS}/dataset/{{job}}.done",
    log:
        "logs/dataset/{job}.log",
    localrule: True
    shell:
        MAKE


# Pick each method's rate by V_A. Only then are the runs known that a table wants at those rates.
checkpoint tuning:
    input:
        after=planned("tuning", "after"),
    output:
        receipt=f"{JOBS}/tuning/{{job}}.done",
    log:
        "logs/tuning/{job}.log",
    localrule: True
    shell:
        MAKE
