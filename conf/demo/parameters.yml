source:
  format: demo
  simulated: true
  credit: Simulated with Eclipse SUMO
  licence: Ships with followlab, and holds no real recording
tracks:
  smoothing_s: 0  # simulated positions carry no measurement noise
extraction:
  rules: wen
  max_duration_s: 30
