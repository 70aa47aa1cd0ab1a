# Download, unpack or draw the raw images. Only then can the rest be planned.
checkpoint dataset:
    output:
        receipt=f"{JOBS}/dataset/{{job}}.done",
    log:
        "logs/dataset/{job}.log",
    localrule: True
    shell:
        MAKE
