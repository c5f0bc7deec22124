source:
  format: ngsim_events
  title: NGSIM I-80 events
  credit: NGSIM, US DOT FHWA; events extracted by Zhu et al. (2020)
  licence: CC BY-SA
