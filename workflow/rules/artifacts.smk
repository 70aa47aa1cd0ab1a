# One rule for each stage. They differ only in what the planner's job file tells them to make.
for stage in (
    "manifest",  # the names, labels and checksums of one side of a split
    "pack",  # those images, in one file
    "shard",  # a part of the next, where there are many images
    "shift",  # their copy under one group of shifts
    "validation",  # a fold's augmented validation set
    "bte",  # the deterministic edge maps of a validation or test set
    "sketch",  # the sketches of a source's training images
    "inventory",  # a list of all the above
    "pretrained",  # a backbone's initial weights
    "train",  # one run, and its validation logits
    "predict",  # a run's logits on the targets
    "candidates",  # every candidate's accuracies
    "table",  # one of the paper's tables
    "figure",  # one of its charts
    "gallery",  # one of its pages of images
    "saliency",  # a page of Grad-CAM maps
    "model",  # the selected method, retrained with all groups
    "report",  # one page on all of it
):

    rule:
        name:
            stage
        input:
            after=planned(stage, "after"),
        output:
            receipt=f"{JOBS}/{stage}/{{job}}.done",
        log:
            f"logs/{stage}/{{job}}.log",
        priority: planned(stage, "priority")
        # A cluster's nodes often cannot download.
        localrule: stage in ("manifest", "inventory", "pretrained", "table", "figure")
        threads: planned(stage, "threads")
        resources:
            mem_mb=planned(stage, "mem_mb"),
            gpu=planned(stage, "gpus"),
        shell:
            MAKE
