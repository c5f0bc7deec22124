source:
  format: ngsim
  title: NGSIM
  credit: Next Generation Simulation, US DOT Federal Highway Administration
  licence: CC BY-SA
