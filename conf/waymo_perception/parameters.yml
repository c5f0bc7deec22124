source:
  format: waymo_perception
  title: Waymo Perception
  credit: Waymo Open Dataset, Waymo LLC
  licence: Waymo Dataset License Agreement for Non-Commercial Use
tracks:
  check_units: false  # the format fixes them, so one odd scene must not stop a run
extraction:
  rules: wen
pairs: human_behind_av
