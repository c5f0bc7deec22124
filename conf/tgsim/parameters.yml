source:
  format: tgsim
  title: TGSIM
  credit: Third Generation Simulation Data, US DOT Federal Highway Administration
  licence: Public domain
