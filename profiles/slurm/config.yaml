# snakemake --profile profiles/slurm results/pacs/table4.csv --config budget=paper
# Add your slurm_account and slurm_partition to default-resources.
executor: slurm
jobs: 100
# Seconds to wait for a shared file system to show a job's files.
latency-wait: 60
# A job that is requeued, or retried after its time limit, goes on from its last saved epoch.
slurm-requeue: true
retries: 5

# The planner sets each job's cores and memory. Times are in minutes.
default-resources:
  runtime: 240
set-resources:
  train:
    gpu: 1
  predict:
    gpu: 1
    runtime: 60
  model:
    gpu: 1
  shard:
    runtime: 60
