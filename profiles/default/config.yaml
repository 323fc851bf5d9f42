# Snakemake applies this profile to every run, and looks for it only beside the Snakefile.
rerun-incomplete: true
