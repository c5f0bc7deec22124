# Parameters for every source go here; conf/<source>/parameters.yml and then `--params` override them.
# Whatever is left out keeps its default. `followlab parameters` prints them all. For example:
#
# seeds: 5
# iqlearn:
#   rounds: 300
