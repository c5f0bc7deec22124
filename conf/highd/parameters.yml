source:
  format: highd
  title: highD
  credit: The highD dataset, RWTH Aachen University (Krajewski et al. 2018)
  licence: Non-commercial use; may not be passed on
