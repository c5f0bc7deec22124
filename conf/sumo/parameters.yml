source:
  format: sumo
  title: SUMO
  simulated: true

tracks:
  smoothing_s: 0  # simulated positions have no noise
  lane_width_m: 3.2  # SUMO's default
