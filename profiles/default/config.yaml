# Snakemake loads this by itself.

# One failed job does not stop the others.
keep-going: true
# The planner knows what is missing or stale, and holds a lock that a kill cannot leave behind.
rerun-triggers: mtime
rerun-incomplete: true
nolock: true
# The default scheduler takes longer than a small job does.
scheduler: greedy
quiet: [rules, host]
