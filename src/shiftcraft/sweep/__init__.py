"""A study as a whole: handing it to Snakemake, watching, cleaning and sharing it."""
