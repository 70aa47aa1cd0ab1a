"""The training loop and prediction. Imports without Snakemake, DVC, imgaug or pydantic."""
