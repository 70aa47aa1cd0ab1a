from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/checkpoints.smk"
include: "workflow/rules/artifacts.smk"
include: "workflow/rules/results.smk"


rule all:
    default_target: True
    input:
        f"results/{config['dataset']}/table4.csv",


onstart:
    end_at_once_on_sigterm()
    sleep_while_jobs_run()


onsuccess:
    print_new_tables()
